# After its topic's rule fit_NAME, every figure has the same two: theory_NAME and plot_NAME.

import yaml

# The figures of the topics that the Snakefile has included, in that order.
CATALOGUE = {
    name: entry | {"topic": path.parent.name}
    for file in workflow.included
    for path in SCRIPTS.glob(f"{Path(file.get_filename()).stem}/captions.yaml")
    for name, entry in yaml.safe_load(path.read_bytes()).items()
}

for name, entry in CATALOGUE.items():

    rule:
        name:
            f"theory_{name}"
        input:
            fits(name),
        output:
            RESULTS / f"tables/{name}.parquet",
        # Ahead of any fit, so that a figure is drawn as soon as it can be.
        priority: 2
        params:
            topic=entry["topic"],
            settings=settings(name),
        script:
            "../scripts/{params.topic}/theory.py"

    rule:
        name:
            f"plot_{name}"
        input:
            RESULTS / f"tables/{name}.parquet",
        output:
            pdf=FIGURES / f"{name}.pdf",
            png=report(
                FIGURES / f"{name}.png",
                caption="../report/figure.rst",
                category=entry["topic"].replace("_", " "),
                labels={"figure": name},
            ),
            csv=FIGURES / f"{name}.csv",
            caption=FIGURES / f"{name}.txt",
        priority: 3
        params:
            topic=entry["topic"],
        script:
            "../scripts/{params.topic}/plot.py"
