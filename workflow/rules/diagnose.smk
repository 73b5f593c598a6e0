# The report of `imblogit diagnose`, for each of the config's `datasets`.


rule diagnose:
    input:
        unpack(user_files),
        code=modules("diagnosis.run") + [CHECKOUT / "src/imblogit/diagnosis/report.html"],
    output:
        page=report(
            RESULTS / "diagnose/{dataset}/report.html",
            category="Your data",
            labels={"data set": "{dataset}"},
        ),
        summary=RESULTS / "diagnose/{dataset}/summary.json",
        logits=RESULTS / "diagnose/{dataset}/logits.csv",
        model=RESULTS / "diagnose/{dataset}/model.npz",
    log:
        LOGS / "diagnose/{dataset}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda _, input: 1500 + 20 * input.size_mb,
        runtime=30,
    params:
        options=lambda w: config["datasets"][w.dataset],
    script:
        "../scripts/diagnose.py"
