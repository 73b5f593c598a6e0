"""Read the members of a .tar.gz into memory. Nothing is unpacked, so nothing can escape."""

import gzip
import re
import tarfile
from pathlib import Path

from imblogit.core.errors import InputError
from imblogit.core.files import reading


def members(path: Path, pattern: str) -> dict[str, bytes]:
    """The content of each file whose name ends in the regular expression."""
    found = {}
    with reading(path, "a .tar.gz archive", "Fetch it again."), gzip.open(path) as stream:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                wanted = member.isfile() and re.search(f"(^|/){pattern}$", member.name)
                if wanted and (file := archive.extractfile(member)):
                    found[member.name] = file.read()
        # gzip checks its checksum only at the very end.
        stream.read()
    if not found:
        raise InputError(f"{path} is the wrong archive: it has no file like {pattern}.")
    return found
