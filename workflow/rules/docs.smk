# `snakemake gallery` refreshes the catalogue and the gallery from the figures at hand.


localrules:
    gallery,


rule gallery:
    input:
        lambda _: PLAN.drawn(buildable("all")),
    log:
        LOGS / "docs/gallery.log",
    conda:
        ENVIRONMENT
    params:
        catalogue=PLAN.catalogue,
        figures=lambda _: FIGURES,
        checkout=lambda _: CHECKOUT,
    script:
        "../scripts/gallery.py"
