# Acquire each data set, as results/data/NAME.npz.


localrules:
    download,


rule download:
    output:
        "resources/{archive}.tar.gz",
    log:
        "logs/download/{archive}.log",
    # An archive that is already here matches no rule, so nothing can remove it.
    wildcard_constraints:
        archive="|".join(ARCHIVES.downloadable()) or "(?!)",
    conda:
        ENVIRONMENT
    params:
        source=lambda w: config["downloads"][w.archive],
    script:
        "../scripts/download.py"


rule mixture:
    input:
        code=modules("sources.mixture", "seeds"),
    output:
        RESULTS / "data/mixture.npz",
    log:
        LOGS / "data/mixture.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        seed=config["seed"],
        settings=only(SETTINGS["gmm_logits"], "n", "d", "pi", "mu"),
    script:
        "../scripts/mixture.py"


rule pbmc:
    input:
        code=modules("sources.cells", "seeds"),
    output:
        RESULTS / "data/pbmc.npz",
    log:
        LOGS / "data/pbmc.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        seed=config["seed"],
        minority=SETTINGS["pbmc_logits"]["minority"],
    script:
        "../scripts/pbmc.py"


rule ifnb:
    input:
        cells=lambda _: archive("ifnb"),
        code=modules("sources.cells", "seeds"),
    output:
        RESULTS / "data/ifnb.npz",
    log:
        LOGS / "data/ifnb.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=15,
    params:
        seed=config["seed"],
        settings=only(SETTINGS["ifnb_logits"], "classes", "genes"),
        downloaded=config["ifnb"] is None,
    script:
        "../scripts/ifnb.py"


rule embed:
    input:
        features=precomputed,
        archive=lambda w: archive(corpus(w)),
        code=modules("sources.embedding", "seeds"),
    output:
        RESULTS / "data/{figure}.npz",
    log:
        LOGS / "data/{figure}.log",
    conda:
        ENVIRONMENT
    threads: 16
    resources:
        mem_mb=4000,
        runtime=720,
        gpu=config["gpus"],
    params:
        seed=config["seed"],
        corpus=corpus,
        network=lambda w: config["embed"][corpus(w)],
        settings=lambda w: only(SETTINGS[w.figure], "classes", "pi", "counts"),
    script:
        "../scripts/embed.py"
