# Check every figure's claims by a number.


localrules:
    verify,
    embeddings,


rule judge:
    input:
        topic_tables,
    output:
        RESULTS / "claims/{target}/{topic}.parquet",
    script:
        "../scripts/{wildcards.topic}/claims.py"


rule claims:
    input:
        topic_claims,
    output:
        csv=RESULTS / "{prefix,(embedding_)?}claims.csv",
        html=report(
            RESULTS / "{prefix,(embedding_)?}claims.html",
            caption="../report/claims.rst",
            category="Claims",
            labels={"table": "every claim, checked"},
        ),
    params:
        figures=lambda w: figures_of(target_of(w)),
        too_small=config["too_small"],
    script:
        "../scripts/claims.py"


# It has no output, so it looks at the artifacts afresh each time.
rule verify:
    input:
        lambda _: figure_files("all"),
        claims=RESULTS / "claims.csv",
    script:
        "../scripts/verify.py"


use rule verify as embeddings with:
    input:
        lambda _: figure_files("embeddings"),
        claims=RESULTS / "embedding_claims.csv",
