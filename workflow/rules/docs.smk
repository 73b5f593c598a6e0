# `snakemake gallery` refreshes the catalogue and the gallery from the figures at hand.


rule gallery:
    input:
        lambda _: figure_files(buildable("all")),
    log:
        LOGS / "gallery.log",
    localrule: True
    conda:
        "../envs/imblogit.yaml"
    params:
        catalogue=CATALOGUE,
        figures=lambda _: FIGURES,
    script:
        "../scripts/summaries/gallery.py"
