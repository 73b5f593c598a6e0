# Each figure's chain: fit, theory, plot. workflow/figures.yaml names the functions behind it.


rule fit:
    input:
        data=lambda w: PLAN.data(w.figure),
        code=lambda w: PLAN.step("experiments", w.figure).code + modules("seeds"),
    output:
        RESULTS / "fits/{figure}/{shard}.parquet",
    log:
        LOGS / "fit/{figure}.{shard}.log",
    # Long jobs go first, so that no core idles at the end.
    priority: 1
    conda:
        ENVIRONMENT
    # One thread keeps the arithmetic, and so every digit, the same for any --cores.
    threads: 1
    resources:
        mem_mb=need("mem_mb", 800),
        runtime=need("runtime", 10),
    params:
        seed=config["seed"],
        runs=lambda w: PLAN.runs(w.figure, int(w.shard)),
        function=lambda w: PLAN.step("experiments", w.figure).function,
        settings=lambda w: PLAN.step("experiments", w.figure).settings,
    script:
        "../scripts/fit.py"


rule theory:
    input:
        fits=lambda w: PLAN.fits(w.figure),
        code=lambda w: PLAN.step("tables", w.figure).code,
    output:
        RESULTS / "tables/{figure}.parquet",
    log:
        LOGS / "theory/{figure}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=800,
        runtime=5,
    params:
        function=lambda w: PLAN.step("tables", w.figure).function,
        settings=lambda w: PLAN.step("tables", w.figure).settings,
    script:
        "../scripts/theory.py"


rule plot:
    input:
        table=RESULTS / "tables/{figure}.parquet",
        code=lambda w: PLAN.step("plots", w.figure).code + modules("plots.output"),
    output:
        pdf=FIGURES / "{figure}.pdf",
        png=report(
            FIGURES / "{figure}.png",
            caption="../report/figure.rst",
            category=lambda wildcards: PLAN.catalogue[wildcards.figure]["part"],
            labels=lambda wildcards: {"figure": wildcards.figure},
        ),
        csv=FIGURES / "{figure}.csv",
        caption=FIGURES / "{figure}.txt",
    log:
        LOGS / "plot/{figure}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=5,
    params:
        function=lambda w: PLAN.step("plots", w.figure).function,
        caption=lambda w: PLAN.catalogue[w.figure]["caption"],
        caption_file=lambda _, output: Path(output.caption),
        settings=lambda w: SETTINGS[w.figure],
    script:
        "../scripts/plot.py"
