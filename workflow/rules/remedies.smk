# What can be learnt, and repaired, from the training rows alone.


rule fit_loo_logits:
    input:
        RESULTS / "data/pbmc.npz",
        changes=changes("fit_loo_logits"),
    output:
        RESULTS / "fits/loo_logits.parquet",
    log:
        LOGS / "fit_loo_logits.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="loo_logits",
        settings=seeded("loo_logits"),
    script:
        "../scripts/remedies/fit.py"


rule fit_remedies:
    input:
        RESULTS / "data/pbmc.npz",
        changes=changes("fit_remedies"),
    output:
        RESULTS / "fits/remedies/{shard}.parquet",
    log:
        LOGS / "fit_remedies.{shard}.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="remedies",
        settings=seeded("remedies"),
        shards=config["shards"],
    script:
        "../scripts/remedies/fit.py"
