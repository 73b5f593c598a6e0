# Imbalance worsens calibration.


rule fit_reliability:
    output:
        RESULTS / "fits/reliability.parquet",
    params:
        settings=seeded("reliability"),
    script:
        "../scripts/calibration/fit.py"


rule fit_calibration_metrics:
    output:
        RESULTS / "fits/calibration_metrics.parquet",
    params:
        settings=seeded("calibration_metrics"),
    script:
        "../scripts/calibration/fit.py"


rule fit_imdb_reliability:
    input:
        RESULTS / "data/imdb_reliability.npz",
    output:
        RESULTS / "fits/imdb_reliability.parquet",
    params:
        settings=seeded("imdb_reliability", "pi", "l2"),
    script:
        "../scripts/calibration/fit.py"
