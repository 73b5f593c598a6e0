"""Download an archive, and keep it only if it is sound."""

import gzip
from pathlib import Path

import pooch

from imblogit.files import reading, whole


def download(
    url: str, path: str | Path, *, size: int, sha256: str | None, retries: int = 3
) -> None:
    with whole(path) as draft:
        store = pooch.Pooch(
            draft.parent, "", {draft.name: sha256}, {draft.name: url}, retry_if_failed=retries
        )
        with reading(url, Path(path).name, "Nothing was kept; run again to retry."):
            store.fetch(draft.name, progressbar=True)
            if draft.stat().st_size != size:
                raise ValueError(f"it has {draft.stat().st_size:,} bytes instead of {size:,}")
            # Reading to the end checks gzip's own checksum, for an archive with no published one.
            with gzip.open(draft) as stream:
                while stream.read(2**24):
                    pass
