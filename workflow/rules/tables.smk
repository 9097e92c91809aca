rule table1:
    input:
        SUMMARIES,
    output:
        plan.table_files("table1"),
    log:
        "logs/table1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job("reporting.tables.datasets"),
    message:
        "Writing Table 1"
    shell:
        STEP


rule tables:
    input:
        rules.collect.output.runs,
        rules.collect.output.decisions,
    output:
        plan.table_files(*plan.score_tables),
    log:
        "logs/tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=from_config("reporting.tables.scores", "tables", "metrics", "fbeta", "protocol", "noise_kind"),
    message:
        "Writing the tables of scores"
    shell:
        STEP
