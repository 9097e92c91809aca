# Epin-SVM, from the data to the verdict. The settings are in config.yaml.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        rules.records.output,
        rules.report.output,
        plan.products,


onsuccess:
    plan.finish()
