# `snakemake gallery` refreshes the catalogue and the gallery from the figures at hand.


localrules:
    gallery,


rule gallery:
    input:
        lambda _: figure_files("all"),
    params:
        catalogue=CATALOGUE,
        figures=lambda _: FIGURES,
    script:
        "../scripts/gallery.py"
