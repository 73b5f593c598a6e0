# Reproduce a talk and a lecture on imbalanced classification. See README.md.

from pathlib import Path


configfile: str(Path(workflow.basedir) / "config/config.yaml")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/diagnose.smk"
include: "workflow/rules/docs.smk"


rule all:
    default_target: True
    input:
        lambda _: PLAN.drawn(buildable("all")),
        RESULTS / "claims.html",
        expand(RESULTS / "diagnose/{dataset}/report.html", dataset=config["datasets"]),


follow_recipes(workflow)


onstart:
    lock_folder()


onsuccess:
    record_run()


onerror:
    record_run()
