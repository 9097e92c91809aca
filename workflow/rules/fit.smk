# Splits, scales, adds noise, searches the grid, and fits the chosen models.
rule fit:
    input:
        arrays=fit_data,
    output:
        results=JOBS / "{key}.json",
    log:
        LOGS / "fit-{key}.log",
    # The longest go first, so that no core waits for one at the end.
    priority: lambda wildcards: round(sum(needs.costs(plan.jobs[wildcards.key]).values()))
    conda:
        ENVIRONMENT
    threads: lambda wildcards: needs.threads(plan.jobs[wildcards.key])
    resources:
        mem_mb=fit_need(needs.megabytes),
        disk_mb=1000,
        runtime=fit_need(needs.minutes),
    params:
        call=call(
            "epinsvm.study.fitting.fit",
            datasets=lambda key: list(plan.jobs[key].data),
            fits=lambda key: plan.jobs[key].fits,
            watch=lambda key: plan.fit_code.files,
        ),
    message:
        "Fitting {wildcards.key}"
    shell:
        RUN


rule collect:
    input:
        results=fit_results,
        checked=checked_data,
    output:
        runs=f"{REPORT}/results/runs.csv",
        curves=f"{REPORT}/results/curves.csv",
        surfaces=f"{REPORT}/results/surfaces.csv",
        decisions=f"{REPORT}/results/decisions.npz",
        times=f"{REPORT}/results/times.csv",
        sensitivity=f"{REPORT}/results/sensitivity.csv",
    log:
        LOGS / "collect-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call(
            "epinsvm.study.analysis.collect", config=settings, watch=lambda key: plan.archive_files
        ),
    message:
        "Collecting the runs"
    shell:
        RUN
