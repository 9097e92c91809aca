# Local, since compute nodes often have no network.
checkpoint download:
    output:
        table="data/downloads/{key}.csv",
    log:
        LOGS / "download-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call(
            "epinsvm.study.data.download",
            source=plan.downloads.get,
            server=settings.uci_server,
            timeout=settings.uci_timeout,
        ),
    message:
        "Downloading {wildcards.key}"
    shell:
        RUN


rule get:
    output:
        arrays=DATA / "{key}/data.npz",
        summary=DATA / "{key}/summary.json",
    log:
        LOGS / "get-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call(
            "epinsvm.study.data.get",
            source=lambda key: plan.readings[key],
            watch=lambda key: plan.files_of(plan.readings[key]),
        ),
    message:
        "Reading {wildcards.key}"
    shell:
        RUN


# No fit is planned before this, so bad data stop the run at once.
checkpoint check:
    input:
        summaries=summaries,
    output:
        checked=CHECKS / "{key}.json",
    log:
        LOGS / "check-{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("epinsvm.study.data.check", test_size=settings.test_size, folds=settings.folds),
    message:
        "Checking the data sets"
    shell:
        RUN
