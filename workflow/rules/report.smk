rule verdict:
    input:
        rules.collect.output.runs,
        rules.collect.output.curves,
    output:
        "results/verdict.json",
    log:
        "logs/verdict.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=from_config("analysis.verdict", "protocol", "noise_kind", "test_size"),
    message:
        "Testing the claims"
    shell:
        STEP


rule rank_figure:
    input:
        rules.verdict.output,
    output:
        in_report(["ranks"]),
    log:
        "logs/rank_figure.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job("reporting.figures.ranks"),
    message:
        "Drawing the critical-difference diagram"
    shell:
        STEP


rule provenance:
    input:
        SUMMARIES,
    output:
        "results/provenance.json",
    log:
        "logs/provenance.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=plan.provenance_job,
    message:
        "Recording the provenance"
    shell:
        STEP


rule report:
    input:
        rules.verdict.output,
        rules.provenance.output,
        plan.report_parts,
    output:
        report("results/report.html", category="Report"),
    log:
        "logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job("reporting.report"),
    message:
        "Writing the report"
    shell:
        STEP
