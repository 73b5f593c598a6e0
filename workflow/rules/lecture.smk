# The lecture: likelihood, overfitting and over-confidence in two dimensions.


rule fit_likelihood:
    input:
        changes=changes("fit_likelihood"),
    output:
        RESULTS / "fits/likelihood.parquet",
    log:
        LOGS / "fit_likelihood.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="likelihood",
        settings=seeded("likelihood"),
    script:
        "../scripts/lecture/fit.py"


rule fit_polynomial_boundaries:
    input:
        changes=changes("fit_polynomial_boundaries"),
    output:
        RESULTS / "fits/polynomial_boundaries.parquet",
    log:
        LOGS / "fit_polynomial_boundaries.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="polynomial_boundaries",
        settings=seeded("polynomial_boundaries"),
    script:
        "../scripts/lecture/fit.py"


rule fit_overconfidence:
    input:
        changes=changes("fit_overconfidence"),
    output:
        RESULTS / "fits/overconfidence.parquet",
    log:
        LOGS / "fit_overconfidence.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="overconfidence",
        settings=seeded("overconfidence", "n", "degree", "l2", "runs"),
    script:
        "../scripts/lecture/fit.py"


rule fit_regularization_path:
    input:
        changes=changes("fit_regularization_path"),
    output:
        RESULTS / "fits/regularization_path.parquet",
    log:
        LOGS / "fit_regularization_path.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="regularization_path",
        settings=seeded("regularization_path"),
    script:
        "../scripts/lecture/fit.py"


rule fit_multiclass_boundaries:
    input:
        changes=changes("fit_multiclass_boundaries"),
    output:
        RESULTS / "fits/multiclass_boundaries.parquet",
    log:
        LOGS / "fit_multiclass_boundaries.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="multiclass_boundaries",
        settings=seeded("multiclass_boundaries"),
    script:
        "../scripts/lecture/fit.py"
