# The talk's remedy on real rows, beside the theory's forecast from other rows.


rule fit_real_rebalancing:
    input:
        RESULTS / "data/ifnb.npz",
        changes=changes("fit_real_rebalancing"),
    output:
        RESULTS / "fits/real_rebalancing.parquet",
    log:
        LOGS / "fit_real_rebalancing.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="real_rebalancing",
        settings=seeded("real_rebalancing", "largest", "pi", "pi_for_tau", "splits"),
    script:
        "../scripts/real_data/fit.py"
