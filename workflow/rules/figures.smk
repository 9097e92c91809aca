rule tau_figures:
    input:
        runs=rules.collect.output.runs,
        curves=rules.collect.output.curves,
    output:
        files=figure_files(*products.tau_figures(settings)),
    log:
        LOGS / "tau_figures-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.reporting.figures.tau", config=settings),
    message:
        "Drawing Fig. 1"
    shell:
        RUN


rule standing_figures:
    input:
        verdict=rules.verdict.output.verdict,
    output:
        files=figure_files("differences", "ranks"),
    log:
        LOGS / "standing_figures-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.reporting.figures.standings"),
    message:
        "Drawing the differences and the ranks"
    shell:
        RUN


rule summary_figures:
    input:
        runs=rules.collect.output.runs,
        surfaces=rules.collect.output.surfaces,
        decisions=rules.collect.output.decisions,
        sensitivity=rules.collect.output.sensitivity,
        verdict=rules.verdict.output.verdict,
    output:
        files=figure_files(*products.summary_figures(settings)),
    log:
        LOGS / "summary_figures-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.reporting.figures.summary", config=settings),
    message:
        "Drawing scores against noise and parameters, and the curves"
    shell:
        RUN


rule loss_figures:
    input:
        verdict=rules.verdict.output.verdict,
    output:
        files=figure_files("losses", "boundaries"),
    log:
        LOGS / "loss_figures-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call(
            "epinsvm.study.reporting.figures.losses",
            config=settings,
            watch=lambda key: plan.fit_code.files,
        ),
    message:
        "Drawing the losses and their boundaries"
    shell:
        RUN
