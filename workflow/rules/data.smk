# Acquire each data set, as results/data/NAME.npz.


rule download:
    output:
        local("resources/{archive}.tar.gz"),
    log:
        LOGS / "download.{archive}.log",
    # An archive that is already here matches no rule, so nothing can remove it.
    wildcard_constraints:
        archive="|".join(ARCHIVES.downloadable()) or "(?!)",
    localrule: True
    conda:
        "../envs/imblogit.yaml"
    params:
        source=lambda w: config["downloads"][w.archive],
    script:
        "../scripts/data/download.py"


rule mixture:
    input:
        changes=changes("mixture"),
    output:
        RESULTS / "data/mixture.npz",
    log:
        LOGS / "mixture.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        stream="mixture",
        settings=seeded("gmm_logits"),
    script:
        "../scripts/data/mixture.py"


rule pbmc:
    input:
        changes=changes("pbmc"),
    output:
        RESULTS / "data/pbmc.npz",
    log:
        LOGS / "pbmc.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        stream="pbmc",
        settings=seeded("pbmc_logits", "minority"),
    script:
        "../scripts/data/pbmc.py"


rule pbmc_pilot:
    input:
        changes=changes("pbmc_pilot"),
    output:
        RESULTS / "data/pbmc_pilot.npz",
    log:
        LOGS / "pbmc_pilot.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        stream="pbmc_pilot",
        settings=seeded("real_learning_curves", "minority"),
    script:
        "../scripts/data/pbmc.py"


rule ifnb:
    input:
        lambda _: archive("ifnb"),
        changes=changes("ifnb"),
    output:
        RESULTS / "data/ifnb.npz",
    log:
        LOGS / "ifnb.log",
    conda:
        "../envs/imblogit.yaml"
    resources:
        mem_mb=4000,
        runtime=15,
    params:
        stream="ifnb",
        settings=seeded("ifnb_logits", "classes", "genes") | {"full": config["ifnb"] is None},
        files=lambda _: str(archive("ifnb")),
    script:
        "../scripts/data/ifnb.py"


rule embed:
    input:
        corpus_files,
        changes=changes("embed"),
    output:
        RESULTS / "data/{figure}.npz",
    log:
        LOGS / "embed.{figure}.log",
    wildcard_constraints:
        figure="|".join(CORPORA),
    conda:
        "../envs/imblogit.yaml"
    threads: 16
    resources:
        mem_mb=4000,
        runtime=720,
        gpu=config["gpus"],
    params:
        stream=lambda w: CORPORA[w.figure],
        settings=embedding_settings,
        files=lambda w: [str(path) for path in corpus_files(w)],
    script:
        "../scripts/data/embed.py"
