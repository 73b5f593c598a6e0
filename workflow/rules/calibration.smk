# Imbalance worsens calibration.


rule fit_reliability:
    input:
        changes=changes("fit_reliability"),
    output:
        RESULTS / "fits/reliability.parquet",
    log:
        LOGS / "fit_reliability.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="reliability",
        settings=seeded("reliability"),
    script:
        "../scripts/calibration/fit.py"


rule fit_calibration_metrics:
    input:
        changes=changes("fit_calibration_metrics"),
    output:
        RESULTS / "fits/calibration_metrics.parquet",
    log:
        LOGS / "fit_calibration_metrics.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="calibration_metrics",
        settings=seeded("calibration_metrics"),
    script:
        "../scripts/calibration/fit.py"


rule fit_imdb_reliability:
    input:
        RESULTS / "data/imdb_reliability.npz",
        changes=changes("fit_imdb_reliability"),
    output:
        RESULTS / "fits/imdb_reliability.parquet",
    log:
        LOGS / "fit_imdb_reliability.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="imdb_reliability",
        settings=seeded("imdb_reliability", "pi", "l2"),
    script:
        "../scripts/calibration/fit.py"
