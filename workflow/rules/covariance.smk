# Noise that is not white, or not Gaussian.


rule fit_anisotropic:
    input:
        changes=changes("fit_anisotropic"),
    output:
        RESULTS / "fits/anisotropic.parquet",
    log:
        LOGS / "fit_anisotropic.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="anisotropic",
        settings=seeded("anisotropic"),
    script:
        "../scripts/covariance/fit.py"


rule fit_non_gaussian:
    input:
        changes=changes("fit_non_gaussian"),
    output:
        RESULTS / "fits/non_gaussian.parquet",
    log:
        LOGS / "fit_non_gaussian.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="non_gaussian",
        settings=seeded("non_gaussian"),
    script:
        "../scripts/covariance/fit.py"


rule fit_unequal_covariances:
    input:
        changes=changes("fit_unequal_covariances"),
    output:
        RESULTS / "fits/unequal_covariances.parquet",
    log:
        LOGS / "fit_unequal_covariances.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="unequal_covariances",
        settings=seeded("unequal_covariances"),
    script:
        "../scripts/covariance/fit.py"
