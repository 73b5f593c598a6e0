# Reproduce a talk and a lecture on imbalanced classification. See README.md.

from pathlib import Path


configfile: str(Path(workflow.basedir) / "config/config.yaml")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/truncation.smk"
include: "workflow/rules/dimension.smk"
include: "workflow/rules/logistic.smk"
include: "workflow/rules/rebalancing.smk"
include: "workflow/rules/high_imbalance.smk"
include: "workflow/rules/calibration.smk"
include: "workflow/rules/covariance.smk"
include: "workflow/rules/multiclass.smk"
include: "workflow/rules/remedies.smk"
include: "workflow/rules/forecasts.smk"
include: "workflow/rules/lecture.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/diagnose.smk"
include: "workflow/rules/docs.smk"


rule all:
    default_target: True
    input:
        lambda _: figure_files("all"),
        RESULTS / "claims.html",
        expand(RESULTS / "diagnose/{dataset}/report.html", dataset=config["datasets"]),


complete_rules(workflow, FOLDER / "logs", CHECKOUT / "workflow/envs/imblogit.yaml")
show_progress(workflow)


onstart:
    lock_folder()
    fork_scripts(workflow)


onsuccess:
    record_run()


onerror:
    record_run()
