rule verdict:
    input:
        runs=rules.collect.output.runs,
        curves=rules.collect.output.curves,
        times=rules.collect.output.times,
        checked=checked_data,
    output:
        verdict=f"{REPORT}/results/verdict.json",
    log:
        LOGS / "verdict-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.analysis.verdict", config=settings),
    message:
        "Comparing the models"
    shell:
        RUN
