# Acquire each data set, as results/data/NAME.npz.


localrules:
    download,


rule download:
    output:
        "resources/{archive}.tar.gz",
    # An archive that is already here matches no rule, so nothing can remove it.
    wildcard_constraints:
        archive="|".join(ARCHIVES.downloadable()) or "(?!)",
    params:
        source=lambda w: config["downloads"][w.archive],
    script:
        "../scripts/data/download.py"


rule mixture:
    output:
        RESULTS / "data/mixture.npz",
    params:
        settings=seeded("gmm_logits"),
    script:
        "../scripts/data/mixture.py"


rule pbmc:
    output:
        RESULTS / "data/pbmc.npz",
    params:
        settings=seeded("pbmc_logits", "minority"),
    script:
        "../scripts/data/pbmc.py"


use rule pbmc as pbmc_pilot with:
    output:
        RESULTS / "data/pbmc_pilot.npz",
    params:
        settings=seeded("real_learning_curves", "minority"),


rule ifnb:
    input:
        lambda _: archive("ifnb"),
    output:
        RESULTS / "data/ifnb.npz",
    resources:
        mem_mb=4000,
        runtime=15,
    params:
        settings=seeded("ifnb_logits", "classes", "genes") | {"full": config["ifnb"] is None},
    script:
        "../scripts/data/ifnb.py"


rule embed:
    input:
        corpus_files,
    output:
        RESULTS / "data/{figure}.npz",
    wildcard_constraints:
        figure="|".join(CORPORA),
    threads: 16
    resources:
        mem_mb=4000,
        runtime=720,
        gpu=config["gpus"],
    params:
        settings=embedding_settings,
    script:
        "../scripts/data/embed.py"
