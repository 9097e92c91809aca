rule fit:
    input:
        rules.prepare.output,
    output:
        "results/fits/{dataset}/noise{noise}/repeats{repeats}.{kernels}.json",
    log:
        "logs/fit/{dataset}/noise{noise}/repeats{repeats}.{kernels}.log",
    conda:
        ENVIRONMENT
    threads: plan.fit_threads
    resources:
        mem_mb=plan.fit_megabytes,
        disk_mb=1000,
        runtime=plan.fit_minutes,
    params:
        job=plan.fit_job,
    message:
        "Fitting {wildcards.dataset}, noise {wildcards.noise}, repeats {wildcards.repeats}"
    shell:
        STEP


rule collect:
    input:
        expand(rules.fit.output, zip, **plan.fit_wildcards),
    output:
        runs="results/runs.csv",
        curves="results/curves.csv",
        surfaces="results/surfaces.csv",
        decisions="results/decisions.npz",
    log:
        "logs/collect.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=from_config("analysis.collect", "datasets", "kernels", "models"),
    message:
        "Collecting the runs"
    shell:
        STEP
