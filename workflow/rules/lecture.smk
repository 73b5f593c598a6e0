# The lecture: likelihood, overfitting and over-confidence in two dimensions.


rule fit_likelihood:
    output:
        RESULTS / "fits/likelihood.parquet",
    params:
        settings=seeded("likelihood"),
    script:
        "../scripts/lecture/fit.py"


rule fit_polynomial_boundaries:
    output:
        RESULTS / "fits/polynomial_boundaries.parquet",
    params:
        settings=seeded("polynomial_boundaries"),
    script:
        "../scripts/lecture/fit.py"


rule fit_overconfidence:
    output:
        RESULTS / "fits/overconfidence.parquet",
    params:
        settings=seeded("overconfidence", "n", "degree", "l2", "runs"),
    script:
        "../scripts/lecture/fit.py"


rule fit_regularization_path:
    output:
        RESULTS / "fits/regularization_path.parquet",
    params:
        settings=seeded("regularization_path"),
    script:
        "../scripts/lecture/fit.py"


rule fit_multiclass_boundaries:
    output:
        RESULTS / "fits/multiclass_boundaries.parquet",
    params:
        settings=seeded("multiclass_boundaries"),
    script:
        "../scripts/lecture/fit.py"
