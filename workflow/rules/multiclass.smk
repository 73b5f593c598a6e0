# Truncation among three classes.


rule fit_multiclass_gmm:
    output:
        RESULTS / "fits/multiclass_gmm.parquet",
    priority: 1
    resources:
        mem_mb=2000,
        runtime=20,
    params:
        settings=seeded("multiclass_gmm"),
    script:
        "../scripts/multiclass/fit.py"


rule fit_multiclass_cifar:
    input:
        RESULTS / "data/multiclass_cifar.npz",
    output:
        RESULTS / "fits/multiclass_cifar.parquet",
    params:
        settings=seeded("multiclass_cifar", "C", "splits"),
    script:
        "../scripts/multiclass/fit.py"
