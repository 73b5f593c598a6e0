# What can be learnt, and repaired, from the training rows alone.


rule fit_loo_logits:
    input:
        RESULTS / "data/pbmc.npz",
    output:
        RESULTS / "fits/loo_logits.parquet",
    params:
        settings=seeded("loo_logits"),
    script:
        "../scripts/remedies/fit.py"


rule fit_remedies:
    input:
        RESULTS / "data/pbmc.npz",
    output:
        RESULTS / "fits/remedies/{shard}.parquet",
    params:
        settings=seeded("remedies"),
        shards=config["shards"],
    script:
        "../scripts/remedies/fit.py"
