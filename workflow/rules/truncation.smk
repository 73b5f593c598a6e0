# Training logits are test logits truncated at the margin.


rule fit_gmm_logits:
    input:
        RESULTS / "data/mixture.npz",
        changes=changes("fit_gmm_logits"),
    output:
        RESULTS / "fits/gmm_logits.parquet",
    log:
        LOGS / "fit_gmm_logits.log",
    conda:
        "../envs/imblogit.yaml"
    resources:
        mem_mb=1500,
    params:
        figure="gmm_logits",
        settings=seeded("gmm_logits", "mu"),
    script:
        "../scripts/truncation/fit.py"


rule fit_ifnb_logits:
    input:
        RESULTS / "data/ifnb.npz",
        changes=changes("fit_ifnb_logits"),
    output:
        RESULTS / "fits/ifnb_logits.parquet",
    log:
        LOGS / "fit_ifnb_logits.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="ifnb_logits",
        settings=seeded("ifnb_logits", "pi", "l2", "splits"),
    script:
        "../scripts/truncation/fit.py"


rule fit_pbmc_logits:
    input:
        RESULTS / "data/pbmc.npz",
        changes=changes("fit_pbmc_logits"),
    output:
        RESULTS / "fits/pbmc_logits.parquet",
    log:
        LOGS / "fit_pbmc_logits.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="pbmc_logits",
        settings=seeded("pbmc_logits", "l2", "splits"),
    script:
        "../scripts/truncation/fit.py"


rule fit_cifar_logits:
    input:
        RESULTS / "data/cifar_logits.npz",
        changes=changes("fit_cifar_logits"),
    output:
        RESULTS / "fits/cifar_logits.parquet",
    log:
        LOGS / "fit_cifar_logits.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="cifar_logits",
        settings=seeded("cifar_logits", "pi", "l2", "splits"),
    script:
        "../scripts/truncation/fit.py"


rule fit_imdb_logits:
    input:
        RESULTS / "data/imdb_logits.npz",
        changes=changes("fit_imdb_logits"),
    output:
        RESULTS / "fits/imdb_logits.parquet",
    log:
        LOGS / "fit_imdb_logits.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="imdb_logits",
        settings=seeded("imdb_logits", "pi", "l2", "splits"),
    script:
        "../scripts/truncation/fit.py"
