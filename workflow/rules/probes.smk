# Linear probes on every layer of a language model.


rule fit_probe_layers:
    input:
        RESULTS / "data/probe_layers.npz",
        changes=changes("fit_probe_layers"),
    output:
        RESULTS / "fits/probe_layers/{shard}.parquet",
    log:
        LOGS / "fit_probe_layers.{shard}.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="probe_layers",
        settings=seeded("probe_layers"),
        shards=config["shards"],
    script:
        "../scripts/probes/fit.py"
