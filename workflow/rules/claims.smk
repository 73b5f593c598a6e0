# Check every figure's claims by a number.


localrules:
    verify,
    embeddings,


rule claims:
    input:
        tables=lambda w: [PLAN.table(name) for name in buildable(claims_target(w))],
        published=CHECKOUT / "src/imblogit/claims/published.csv",
        code=lambda w: modules("claims.summary")
        + [f for n in PLAN.names(claims_target(w)) for f in PLAN.step("claims", n).code],
    output:
        csv=RESULTS / "{prefix,(embedding_)?}claims.csv",
        html=report(
            RESULTS / "{prefix,(embedding_)?}claims.html",
            caption="../report/claims.rst",
            category="Claims",
            labels={"table": "every claim, checked"},
        ),
    log:
        LOGS / "claims/{prefix}claims.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=800,
        runtime=5,
    params:
        checks=lambda w: {
            name: only(vars(PLAN.step("claims", name)), "function", "settings")
            for name in PLAN.names(claims_target(w))
        },
        too_small=config["too_small"],
    script:
        "../scripts/claims.py"


# It has no output, so it looks at the artifacts afresh each time.
rule verify:
    input:
        artifacts=lambda _: PLAN.artifacts(buildable("all")),
        claims=RESULTS / "claims.csv",
    log:
        LOGS / "verify/all.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/verify.py"


use rule verify as embeddings with:
    input:
        artifacts=lambda _: PLAN.artifacts(buildable("embeddings")),
        claims=RESULTS / "embedding_claims.csv",
    log:
        LOGS / "verify/embeddings.log",
