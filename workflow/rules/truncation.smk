# Training logits are test logits truncated at the margin.


rule fit_gmm_logits:
    input:
        RESULTS / "data/mixture.npz",
    output:
        RESULTS / "fits/gmm_logits.parquet",
    resources:
        mem_mb=1500,
    params:
        settings=seeded("gmm_logits", "mu"),
    script:
        "../scripts/truncation/fit.py"


rule fit_ifnb_logits:
    input:
        RESULTS / "data/ifnb.npz",
    output:
        RESULTS / "fits/ifnb_logits.parquet",
    params:
        settings=seeded("ifnb_logits", "pi", "l2", "splits"),
    script:
        "../scripts/truncation/fit.py"


rule fit_pbmc_logits:
    input:
        RESULTS / "data/pbmc.npz",
    output:
        RESULTS / "fits/pbmc_logits.parquet",
    params:
        settings=seeded("pbmc_logits", "l2", "splits"),
    script:
        "../scripts/truncation/fit.py"


rule fit_cifar_logits:
    input:
        RESULTS / "data/cifar_logits.npz",
    output:
        RESULTS / "fits/cifar_logits.parquet",
    params:
        settings=seeded("cifar_logits", "pi", "l2", "splits"),
    script:
        "../scripts/truncation/fit.py"


rule fit_imdb_logits:
    input:
        RESULTS / "data/imdb_logits.npz",
    output:
        RESULTS / "fits/imdb_logits.parquet",
    params:
        settings=seeded("imdb_logits", "pi", "l2", "splits"),
    script:
        "../scripts/truncation/fit.py"
