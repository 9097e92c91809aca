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


rule standing_tables:
    input:
        runs=rules.collect.output.runs,
        verdict=rules.verdict.output.verdict,
    output:
        files=table_files("leaderboard", "comparisons", "comparisons_test_tuned"),
    log:
        LOGS / "standing_tables-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.reporting.tables.standings", config=settings),
    message:
        "Writing the leaderboard and the tests"
    shell:
        RUN


rule fit_tables:
    input:
        runs=rules.collect.output.runs,
        times=rules.collect.output.times,
    output:
        files=table_files("parameters", "timing"),
    log:
        LOGS / "fit_tables-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.reporting.tables.fits", config=settings),
    message:
        "Writing the tables of parameters and times"
    shell:
        RUN
