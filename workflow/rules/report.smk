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
        tables=ending_in(
            ".html",
            rules.data_table.output,
            rules.score_tables.output,
            rules.standing_tables.output,
            rules.fit_tables.output,
        ),
        figures=ending_in(
            ".png",
            rules.tau_figures.output,
            rules.standing_figures.output,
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
        call=call("epinsvm.study.reporting.report", config=settings),
    message:
        "Writing the report"
    shell:
        RUN
