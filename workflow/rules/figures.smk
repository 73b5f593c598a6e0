# After its topic's rule fit_NAME, every figure has the same two: theory_NAME and plot_NAME.

for name, entry in CATALOGUE.items():
    placed = {"category": entry["topic"].replace("_", " "), "caption": "../report/figure.rst"}

    rule:
        name:
            f"theory_{name}"
        input:
            fits(name),
            changes=changes(f"theory_{name}"),
        output:
            table_file(name),
        log:
            LOGS / f"theory_{name}.log",
        # Ahead of any fit, so that a figure is drawn as soon as it can be.
        priority: 2
        conda:
            "../envs/imblogit.yaml"
        params:
            topic=entry["topic"],
            figure=name,
            settings=settings(name),
        script:
            "../scripts/{params.topic}/theory.py"

    rule:
        name:
            f"plot_{name}"
        input:
            table=table_file(name),
            changes=changes(f"plot_{name}"),
        output:
            pdf=report(FIGURES / f"{name}.pdf", **placed, labels=labels(name, "PDF")),
            png=report(FIGURES / f"{name}.png", **placed, labels=labels(name, "PNG")),
            csv=report(FIGURES / f"{name}.csv", **placed, labels=labels(name, "CSV")),
            caption=FIGURES / f"{name}.txt",
            latex=FIGURES / f"{name}.tex",
        log:
            LOGS / f"plot_{name}.log",
        priority: 3
        conda:
            "../envs/imblogit.yaml"
        params:
            topic=entry["topic"],
            figure=name,
            label=name,
        script:
            "../scripts/{params.topic}/plot.py"
