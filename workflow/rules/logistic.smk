# For logistic regression, truncation becomes a proximal map.


rule fit_ridgeless_limit:
    input:
        changes=changes("fit_ridgeless_limit"),
    output:
        RESULTS / "fits/ridgeless_limit.parquet",
    log:
        LOGS / "fit_ridgeless_limit.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="ridgeless_limit",
        settings=seeded("ridgeless_limit"),
    script:
        "../scripts/logistic/fit.py"


rule fit_logistic_logits:
    input:
        changes=changes("fit_logistic_logits"),
    output:
        RESULTS / "fits/logistic_logits.parquet",
    log:
        LOGS / "fit_logistic_logits.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="logistic_logits",
        settings=seeded("logistic_logits"),
    script:
        "../scripts/logistic/fit.py"
