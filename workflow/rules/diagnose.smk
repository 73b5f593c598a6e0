# The report of `imblogit diagnose`, for each of the config's `datasets`.


rule diagnose:
    input:
        unpack(user_files),
    output:
        page=report(
            RESULTS / "diagnose/{dataset}/report.html",
            category="Your data",
            labels={"data set": "{dataset}"},
        ),
        summary=RESULTS / "diagnose/{dataset}/summary.json",
        logits=RESULTS / "diagnose/{dataset}/logits.csv",
        model=RESULTS / "diagnose/{dataset}/model.npz",
    threads: 4
    resources:
        mem_mb=memory_for_diagnosis,
        runtime=30,
    params:
        settings=lambda w: config["datasets"][w.dataset],
    script:
        "../scripts/diagnose.py"
