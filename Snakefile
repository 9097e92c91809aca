# Epin-SVM, from the data to the verdict. The settings are in config.yaml.
# Jobs write into results/store. A run that succeeds copies its report to results/ and figures/.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/verdict.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/targets.smk"


# A rule with a command and no output always runs. So the run always ends by showing its own
# products, also when the store has them all.
rule all:
    default_target: True
    input:
        of_this_config(rules.report.output),
    log:
        LOGS / "all.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "true"


onstart:
    console.start()
    drop_idle_rate_limit(workflow.scheduler)


onsuccess:
    ending.succeed(plan)


onerror:
    ending.fail(STARTED)
