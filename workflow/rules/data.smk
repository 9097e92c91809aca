wildcard_constraints:
    dataset=r"[a-z0-9_-]+",
    noise=r"[0-9.e-]+",
    repeats=r"\d+-\d+",
    kernels=r"[a-z-]+",


# Without its records in .snakemake, Snakemake cannot tell what is stale, so all is redone.
rule records:
    output:
        touch(".snakemake/epinsvm-records"),
    localrule: True


rule get:
    input:
        rules.records.output,
    output:
        arrays="data/prepared/{dataset}/data.npz",
        summary="data/prepared/{dataset}/summary.json",
    log:
        "logs/get/{dataset}.log",
    localrule: True  # Compute nodes often have no network.
    conda:
        ENVIRONMENT
    params:
        job=plan.get_job,
    message:
        "Getting {wildcards.dataset}"
    shell:
        STEP


SUMMARIES = expand(rules.get.output.summary, dataset=plan.datasets)


rule check:
    input:
        SUMMARIES,
    output:
        "data/prepared/checked",
    log:
        "logs/check.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=from_config("check", "test_size", "folds"),
    message:
        "Checking the data sets"
    shell:
        STEP


rule prepare:
    input:
        rules.get.output.arrays,
        # Waits for the check of all data sets, yet a new data set does not make it run again.
        ancient(rules.check.output),
    output:
        "data/prepared/{dataset}/noise{noise}/repeats{repeats}.npz",
    log:
        "logs/prepare/{dataset}/noise{noise}/repeats{repeats}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=plan.prepare_job,
    message:
        "Splitting {wildcards.dataset}, noise {wildcards.noise}, repeats {wildcards.repeats}"
    shell:
        STEP
