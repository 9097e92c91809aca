rule figure1:
    input:
        rules.collect.output.runs,
        rules.collect.output.curves,
    output:
        in_report(plan.tau_figures),
    log:
        "logs/figure1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=from_config("reporting.figures.tau", "noise_levels", "noise_kind", "protocol"),
    message:
        "Drawing Fig. 1"
    shell:
        STEP


rule summary_figures:
    input:
        rules.collect.output.runs,
        rules.collect.output.surfaces,
        rules.collect.output.decisions,
    output:
        in_report(plan.summary_figures),
    log:
        "logs/summary_figures.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=from_config("reporting.figures.summary", "noise_kind", "protocol"),
    message:
        "Drawing accuracy against noise, the surface and the curves"
    shell:
        STEP


rule loss_figures:
    input:
        rules.records.output,
    output:
        in_report(["losses", "boundaries"]),
    log:
        "logs/loss_figures.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=plan.losses_job,
    message:
        "Drawing the losses and their boundaries"
    shell:
        STEP
