"""Download an archive, and keep it only if it is sound."""

import gzip
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pooch
import requests
from tqdm import tqdm

from imblogit.core.errors import InputError
from imblogit.core.files import atomic_write, reading
from steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_RETRIES = 3
# Seconds to connect, and between bytes.
_TIMEOUT = 10, 60


def download(
    url: str, path: str | Path, *, size: int, sha256: str | None, retries: int = _RETRIES
) -> None:
    with (
        atomic_write(path) as draft,
        reading(url, Path(path).name, "Nothing was kept; run again to retry."),
    ):
        bar = tqdm(desc=Path(path).name, unit="B", unit_scale=True, total=size, file=sys.__stderr__)
        downloader = pooch.HTTPDownloader(progressbar=bar, timeout=_TIMEOUT)
        _fetch(url, draft, sha256, retries, downloader)
        if draft.stat().st_size != size:
            raise InputError(f"it has {draft.stat().st_size:,} bytes instead of {size:,}")
        # Reading to the end checks gzip's own checksum, for an archive with no published one.
        with gzip.open(draft) as stream:
            while stream.read(2**24):
                pass


def probe(url: str) -> None:
    """Start the download and stop after the headers, raising whatever `download` would."""

    def headers_only(address: str, *_: object) -> None:
        with requests.get(address, stream=True, timeout=_TIMEOUT) as response:
            response.raise_for_status()

    with TemporaryDirectory() as folder:
        _fetch(url, Path(folder, "probe"), None, _RETRIES, headers_only)


def _fetch(url: str, path: Path, sha256: str | None, retries: int, downloader: Callable) -> None:
    pooch.get_logger().setLevel("WARNING")
    store = pooch.Pooch(path.parent, "", {path.name: sha256}, {path.name: url}, retries)
    store.fetch(path.name, downloader=downloader)


if __name__ == "__main__":
    with logged(snakemake):
        download(path=snakemake.output[0], **snakemake.params.source)
