# Parts of the study. Like `all`, these always run.
rule tables:
    input:
        of_this_config(rules.score_tables.output),
    log:
        LOGS / "tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "true"


rule leaderboard:
    input:
        of_this_config(rules.standing_tables.output, rules.standing_figures.output),
    log:
        LOGS / "leaderboard.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "true"


rule figure1:
    input:
        of_this_config(rules.tau_figures.output),
    log:
        LOGS / "figure1.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "true"


# A file as the target, such as results/table3.md.
rule product:
    input:
        unpack(stored_product),
    output:
        "{product}",
    log:
        LOGS / "{product}.log",
    wildcard_constraints:
        product=products.PRODUCT,
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "cp {input.stored:q} {output:q}"
