# Truncation among three classes.


rule fit_multiclass_gmm:
    input:
        changes=changes("fit_multiclass_gmm"),
    output:
        RESULTS / "fits/multiclass_gmm.parquet",
    log:
        LOGS / "fit_multiclass_gmm.log",
    priority: 1
    conda:
        "../envs/imblogit.yaml"
    resources:
        mem_mb=2000,
        runtime=20,
    params:
        figure="multiclass_gmm",
        settings=seeded("multiclass_gmm"),
    script:
        "../scripts/multiclass/fit.py"


rule fit_multiclass_cifar:
    input:
        RESULTS / "data/multiclass_cifar.npz",
        changes=changes("fit_multiclass_cifar"),
    output:
        RESULTS / "fits/multiclass_cifar.parquet",
    log:
        LOGS / "fit_multiclass_cifar.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="multiclass_cifar",
        settings=seeded("multiclass_cifar", "C", "splits"),
    script:
        "../scripts/multiclass/fit.py"
