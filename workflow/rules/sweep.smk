# Each of the config's `sweep.variants` is this workflow again, as a module with other settings.

for variant, variant_config in VARIANTS.items():
    prefix = f"sweep_{variant}_"

    module:
        name: prefix
        snakefile:
            "../../Snakefile"
        config:
            variant_config

    use rule * from prefix exclude all, download, gallery, sweep as prefix*


rule sweep:
    input:
        tables=lambda w: [each["table"] for each in swept(w)],
        pictures=lambda w: [each["picture"] for each in swept(w)],
        changes=changes("sweep"),
    output:
        numbers=report(RESULTS / "sweep.csv", category="Sweep", labels={"table": "numbers"}),
        claims=report(RESULTS / "sweep_claims.csv", category="Sweep", labels={"table": "claims"}),
    log:
        LOGS / "sweep.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        swept=swept,
        varied=lambda _: varied_settings(config),
    script:
        "../scripts/summaries/sweep.py"
