"""Fail if a claim fails, or if a figure or any artifact behind it is damaged or stale."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from common.verdict import read_claims, standing, verify
from imblogit.core.errors import InputError, listing
from steps import changes, provenance
from steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def check_artifacts(paths: Iterable[str]) -> list[str]:
    """Raise for a damaged artifact, or one of other settings or inputs. Give the edited code.

    `--touch` makes Snakemake overlook any change. It is taken as the user's word that an edit of
    the code changes no result, which cannot be so for a setting or an input.
    """
    edited: set[str] = set()
    for path in provenance.lineage(paths):
        provenance.intact(path)
        overlooked = changes.overlooked(path)
        edited.update(overlooked.pop("code", ()))
        if causes := changes.causes(overlooked):
            raise InputError(
                f"{path} is marked as current, but was made before {causes[0]} changed. "
                f"Delete {changes.FOLDER}/ and run again."
            )
    return sorted(edited)


if __name__ == "__main__":
    with logged(snakemake):
        if edited := check_artifacts(snakemake.input):
            note = f"Some results were marked as current after an edit of {listing(edited)}."
            print(note, file=sys.__stdout__)
        claims = read_claims(snakemake.input.claims)
        verify(claims)
        print("Verified.", *standing(claims), file=sys.__stdout__)
