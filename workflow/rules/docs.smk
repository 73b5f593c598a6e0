# `snakemake gallery` refreshes the catalogue and the gallery from the figures at hand.


localrules:
    gallery,


rule gallery:
    input:
        lambda _: figure_files("all"),
    params:
        catalogue={name: CATALOGUE[name] for name in config["figures"]},
        figures=lambda _: FIGURES,
    script:
        "../scripts/gallery.py"
