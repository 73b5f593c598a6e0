"""Find one list's names in another, as different programs spell them."""

import re
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.readers.sheet import as_in_r

ACCESSION = re.compile(r"(ENS[A-Z]*\d{6,})(\.\d+)?")
# A longer name is a description, whose words would match by chance.
_MOST_WORDS = 12
# This many names show whether a list has a path or a suffix around the other's.
_GLANCE = 200


def positions(ours: Sequence[str], theirs: Sequence[str]) -> Array:
    """Each of our names' position among theirs, or −1.

    Exact names come first, and then a spelling that only one name on each side has. If that finds
    under half, one side may have the other's names within its own, as `bam/S0.bam` has `S0`.
    """
    exact = {name: place for place, name in enumerate(theirs) if name}
    found = np.array([exact.get(name, -1) for name in ours], int)
    found = _with_matches(found, ours, theirs, _by_spelling)
    half = min(len(set(ours)), len(theirs)) / 2
    if len(set(found) - {-1}) > half:
        return found
    within = _with_matches(found, ours, theirs, _by_part)
    return within if len(set(within) - {-1}) > half else found


def _with_matches(
    found: Array, ours: Sequence[str], theirs: Sequence[str], match: Callable[..., dict[int, int]]
) -> Array:
    lost = np.flatnonzero(found < 0)
    free = np.setdiff1d(np.arange(len(theirs)), found)
    if not (lost.size and free.size):
        return found
    codes, names = pd.factorize(pd.Series([ours[place] for place in lost.tolist()], dtype=object))
    matches = match(_spellings(names), _spellings([theirs[place] for place in free]))
    by_name = np.full(len(names), -1)
    by_name[list(matches)] = free[list(matches.values())]
    found = found.copy()
    found[lost] = by_name[codes]
    return found


def _spellings(names: Sequence[str]) -> dict[str, int]:
    """The position of each spelling that only one name has."""
    spelt = pd.Series([_spelling(name) for name in names], dtype=object)
    return {name: place for place, name in spelt.drop_duplicates(keep=False).items() if name}


def _spelling(name: str) -> str:
    """An Ensembl id loses its version, and a whole number its zeros."""
    if match := ACCESSION.fullmatch(name):
        return match[1].casefold()
    if match := re.fullmatch(r"0*(\d+)(\.0)?", name):
        return match[1]
    return as_in_r(name)


def _by_spelling(ours: dict[str, int], theirs: dict[str, int]) -> dict[int, int]:
    return {place: theirs[name] for name, place in ours.items() if name in theirs}


def _by_part(ours: dict[str, int], theirs: dict[str, int]) -> dict[int, int]:
    forwards = _containing(ours, theirs)
    backwards = {place: other for other, place in _containing(theirs, ours).items()}
    return max(forwards, backwards, key=len)


def _containing(longer: dict[str, int], shorter: dict[str, int]) -> dict[int, int]:
    """Where a name holds just one of the `shorter` as whole words, and no other name holds that."""

    def part(name: str) -> int | None:
        words = name.split(".")
        ends = combinations(range(len(words) + 1), 2) if len(words) <= _MOST_WORDS else ()
        held = {text for a, b in ends if (text := ".".join(words[a:b])) in shorter}
        longest = max(held, key=len, default="")
        return shorter[longest] if held and all(text in longest for text in held) else None

    glance = list(longer)[:: len(longer) // _GLANCE + 1]
    if all(part(name) is None for name in glance):
        return {}
    parts = pd.Series({place: part(name) for name, place in longer.items()}).dropna()
    return parts.drop_duplicates(keep=False).astype(int).to_dict()
