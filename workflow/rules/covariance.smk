# Noise that is not white, or not Gaussian.


rule fit_anisotropic:
    output:
        RESULTS / "fits/anisotropic.parquet",
    params:
        settings=seeded("anisotropic"),
    script:
        "../scripts/covariance/fit.py"


rule fit_non_gaussian:
    output:
        RESULTS / "fits/non_gaussian.parquet",
    params:
        settings=seeded("non_gaussian"),
    script:
        "../scripts/covariance/fit.py"


rule fit_unequal_covariances:
    output:
        RESULTS / "fits/unequal_covariances.parquet",
    params:
        settings=seeded("unequal_covariances"),
    script:
        "../scripts/covariance/fit.py"
