rule verdict:
    input:
        runs=rules.collect.output.runs,
        curves=rules.collect.output.curves,
        checked=checked_data,
    output:
        verdict=f"{REPORT}/results/verdict.json",
    log:
        LOGS / "verdict-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.analysis.verdict", config=settings),
    message:
        "Testing the claims"
    shell:
        RUN


rule rank_figure:
    input:
        verdict=rules.verdict.output.verdict,
    output:
        files=figure_files("ranks"),
    log:
        LOGS / "rank_figure-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.reporting.figures.ranks"),
    message:
        "Drawing the critical-difference diagram"
    shell:
        RUN


rule provenance:
    input:
        checked=checked_data,
    output:
        provenance=f"{REPORT}/results/provenance.json",
    log:
        LOGS / "provenance-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.reporting.provenance", config=settings),
    message:
        "Recording the provenance"
    shell:
        RUN


rule report:
    input:
        verdict=rules.verdict.output.verdict,
        provenance=rules.provenance.output.provenance,
        tables=ending_in(".html", rules.data_table.output, rules.score_tables.output),
        figures=ending_in(
            ".png",
            rules.tau_figures.output,
            rules.rank_figure.output,
            rules.summary_figures.output,
            rules.loss_figures.output,
        ),
    output:
        page=report(f"{REPORT}/results/report.html", category="Report"),
    log:
        LOGS / "report-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.reporting.report"),
    message:
        "Writing the report"
    shell:
        RUN
