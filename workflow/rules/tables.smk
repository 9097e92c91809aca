rule data_table:
    input:
        checked=checked_data,
    output:
        files=table_files("table1"),
    log:
        LOGS / "data_table-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.reporting.tables.datasets"),
    message:
        "Writing Table 1"
    shell:
        RUN


rule score_tables:
    input:
        runs=rules.collect.output.runs,
        decisions=rules.collect.output.decisions,
    output:
        files=table_files(*products.score_tables(settings)),
    log:
        LOGS / "score_tables-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.reporting.tables.scores", config=settings),
    message:
        "Writing the tables of scores"
    shell:
        RUN
