"""Download one archive."""

from typing import Any

from imblogit.sources.download import download
from imblogit.workflow.jobs import logged

snakemake: Any

with logged(snakemake):
    download(path=snakemake.output[0], **snakemake.params.source)
