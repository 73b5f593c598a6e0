# Check every figure's claims by a number, and set them out as an article.


rule claims:
    input:
        tables=lambda w: [table_file(name) for name in buildable(target_of(w))],
        changes=changes("claims"),
    output:
        RESULTS / "{prefix,(embedding_)?}claims.csv",
    log:
        LOGS / "{prefix,(embedding_)?}claims.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figures=lambda w: figures_of(target_of(w)),
        topics=lambda w: {name: topic_of(name) for name in buildable(target_of(w))},
        too_small=config["too_small"],
    script:
        "../scripts/summaries/claims.py"


rule article:
    input:
        claims=RESULTS / "{prefix}claims.csv",
        pictures=lambda w: figure_files(buildable(target_of(w)), "png"),
        captions=lambda w: figure_files(buildable(target_of(w)), "txt"),
        changes=changes("article"),
    output:
        report(
            RESULTS / "{prefix,(embedding_)?}claims.html",
            caption="../report/claims.rst",
            category="Claims",
            labels={"article": "{prefix}claims"},
        ),
    log:
        LOGS / "{prefix,(embedding_)?}article.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        topics=lambda w: {name: topic_of(name) for name in figures_of(target_of(w))},
    script:
        "../scripts/summaries/article.py"


# It has no output, so it looks at the artifacts afresh each time.
rule verify:
    input:
        lambda _: figure_files(buildable("all")),
        RESULTS / "claims.html",
        claims=RESULTS / "claims.csv",
    log:
        LOGS / "verify.log",
    localrule: True
    conda:
        "../envs/imblogit.yaml"
    script:
        "../scripts/summaries/verify.py"


rule embeddings:
    input:
        figure_files(figures_of("embeddings")),
        RESULTS / "embedding_claims.html",
        claims=RESULTS / "embedding_claims.csv",
    log:
        LOGS / "embeddings.log",
    localrule: True
    conda:
        "../envs/imblogit.yaml"
    script:
        "../scripts/summaries/verify.py"
