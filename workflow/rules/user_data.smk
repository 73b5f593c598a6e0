# For each of the config's `datasets`: the report of `imblogit diagnose`, and the paper's figures.


rule diagnose:
    input:
        unpack(user_files("data", "labels", "test", "test_labels")),
        changes=changes("diagnose"),
    output:
        page=report(
            RESULTS / "diagnose/{dataset}/report.html",
            category="Your data",
            subcategory="{dataset}",
            labels=labels("diagnosis", "HTML"),
        ),
        summary=RESULTS / "diagnose/{dataset}/summary.json",
        logits=RESULTS / "diagnose/{dataset}/logits.csv",
        model=RESULTS / "diagnose/{dataset}/model.npz",
    log:
        LOGS / "diagnose.{dataset}.log",
    conda:
        "../envs/imblogit.yaml"
    threads: 4
    resources:
        mem_mb=memory_for_reading,
        runtime=30,
    params:
        settings=dataset_entry,
    script:
        "../scripts/user_data/diagnose.py"


rule dataset:
    input:
        unpack(user_files("data", "labels")),
        changes=changes("dataset"),
    output:
        RESULTS / "datasets/{dataset}/data.npz",
    log:
        LOGS / "dataset.{dataset}.log",
    conda:
        "../envs/imblogit.yaml"
    resources:
        mem_mb=memory_for_reading,
        runtime=30,
    params:
        settings=lambda w: {"seed": config["seed"], "rows": config["dataset_figures"]["rows"]},
        options=dataset_entry,
    script:
        "../scripts/user_data/read.py"


rule fit_dataset:
    input:
        data=RESULTS / "datasets/{dataset}/data.npz",
        changes=changes("fit_dataset"),
    output:
        RESULTS / "datasets/{dataset}/fits/{experiment}.parquet",
    log:
        LOGS / "fit_dataset.{dataset}.{experiment}.log",
    conda:
        "../envs/imblogit.yaml"
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        experiment=lambda w: w.experiment,
        settings=experiment_settings,
    script:
        "../scripts/user_data/fit.py"


rule theory_dataset:
    input:
        lambda w: RESULTS / f"datasets/{w.dataset}/fits/{EXPERIMENTS[w.figure]}.parquet",
        changes=changes("theory_dataset"),
    output:
        table_file("{dataset}/{figure}"),
    log:
        LOGS / "theory_dataset.{dataset}.{figure}.log",
    wildcard_constraints:
        figure="|".join(EXPERIMENTS),
    conda:
        "../envs/imblogit.yaml"
    params:
        figure=lambda w: w.figure,
        settings=lambda w: config["dataset_figures"][EXPERIMENTS[w.figure]],
    script:
        "../scripts/user_data/theory.py"


placed = {"category": "Your data", "subcategory": "{dataset}", "caption": "../report/figure.rst"}


rule plot_dataset:
    input:
        table=table_file("{dataset}/{figure}"),
        changes=changes("plot_dataset"),
    output:
        pdf=report(FIGURES / "{dataset}/{figure}.pdf", **placed, labels=labels("{figure}", "PDF")),
        png=report(FIGURES / "{dataset}/{figure}.png", **placed, labels=labels("{figure}", "PNG")),
        csv=report(FIGURES / "{dataset}/{figure}.csv", **placed, labels=labels("{figure}", "CSV")),
        caption=FIGURES / "{dataset}/{figure}.txt",
        latex=FIGURES / "{dataset}/{figure}.tex",
    log:
        LOGS / "plot_dataset.{dataset}.{figure}.log",
    wildcard_constraints:
        figure="|".join(EXPERIMENTS),
    conda:
        "../envs/imblogit.yaml"
    params:
        topic="user_data",
        figure=lambda w: w.figure,
        label=lambda w: f"{w.dataset}-{w.figure}",
    script:
        "../scripts/user_data/plot.py"


# These claims are reported, and `verify` does not read them.
rule dataset_claims:
    input:
        tables=lambda w: [table_file(name) for name in dataset_figures(w)],
        changes=changes("dataset_claims"),
    output:
        RESULTS / "datasets/{dataset}/claims.csv",
    log:
        LOGS / "dataset_claims.{dataset}.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figures=dataset_figures,
        topics=lambda w: dict.fromkeys(dataset_figures(w), "user_data"),
        too_small={},
    script:
        "../scripts/summaries/claims.py"


rule dataset_article:
    input:
        claims=RESULTS / "datasets/{dataset}/claims.csv",
        pictures=lambda w: figure_files(dataset_figures(w), "png"),
        captions=lambda w: figure_files(dataset_figures(w), "txt"),
        changes=changes("dataset_article"),
    output:
        report(
            RESULTS / "datasets/{dataset}/claims.html",
            category="Your data",
            subcategory="{dataset}",
            labels=labels("claims", "HTML"),
        ),
    log:
        LOGS / "dataset_article.{dataset}.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        topics=lambda w: dict.fromkeys(dataset_figures(w), "user_data"),
    script:
        "../scripts/summaries/article.py"
