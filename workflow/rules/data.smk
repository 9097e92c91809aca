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


# It goes first and takes every core, so that bad data stop the run before any fit. An input
# would do that too, but then a new data set would refit the others; and behind an ancient()
# input, Snakemake overlooks changed params.
rule get:
    input:
        rules.records.output,
    output:
        arrays="data/prepared/{dataset}/data.npz",
        summary="data/prepared/{dataset}/summary.json",
    log:
        "logs/get/{dataset}.log",
    priority: 2
    localrule: True  # Compute nodes often have no network.
    conda:
        ENVIRONMENT
    threads: 1024
    params:
        job=plan.get_job,
    message:
        "Getting {wildcards.dataset}"
    shell:
        STEP


SUMMARIES = expand(rules.get.output.summary, dataset=plan.datasets)


rule prepare:
    input:
        rules.get.output.arrays,
    output:
        "data/prepared/{dataset}/noise{noise}/repeats{repeats}.npz",
    log:
        "logs/prepare/{dataset}/noise{noise}/repeats{repeats}.log",
    priority: 1  # With every fit ready, the scheduler starts the largest first.
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=plan.prepare_job,
    message:
        "Splitting {wildcards.dataset}, noise {wildcards.noise}, repeats {wildcards.repeats}"
    shell:
        STEP
