# Reproduce a talk and a lecture on imbalanced classification. See README.md.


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
include: "workflow/rules/prevalence.smk"
include: "workflow/rules/forecasts.smk"
include: "workflow/rules/real_data.smk"
include: "workflow/rules/probes.smk"
include: "workflow/rules/lecture.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/user_data.smk"
include: "workflow/rules/sweep.smk"
include: "workflow/rules/docs.smk"


rule all:
    default_target: True
    input:
        lambda _: figure_files(buildable("all")),
        RESULTS / "claims.html",
        expand(RESULTS / "diagnose/{dataset}/report.html", dataset=config["datasets"]),
        expand(RESULTS / "datasets/{dataset}/claims.html", dataset=config["datasets"]),
        [RESULTS / "sweep.csv"] if VARIANTS else [],


look_up_watched_rules()


onstart:
    lock_folder()


onsuccess:
    finish_run()


onerror:
    finish_run()
