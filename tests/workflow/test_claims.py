import numpy as np
import pandas as pd
import pytest

from common.judging import Claim, above, near
from common.splits import below, shares
from common.verdict import as_table, standing, verify


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        (near("", 1.01, 1, se=0.01), "holds"),
        (near("", [1, 1.1], 1, se=0.01), "fails"),
        (near("", np.nan, 1, se=0.01), "fails"),
        (near("", 1.01, 1, se=1, resolution=0.1), "not tested"),
        (near("", 50, 1, se=1, resolution=0.1), "fails"),
        (near("", 1, 1, se=np.nan, runs=1), "not tested"),
        (near("", [], []), "not tested"),
        (above("", 1, least=0.5, se=0.1), "holds"),
        (above("", 0.1, least=0.2, se=0.1), "not tested"),
        (above("", 0, least=0.5, se=0.1), "fails"),
        (above("", 0.1, least=0.5, se=0.001), "fails"),
        (above("", [1, -1], least=0.1, se=0.1), "fails"),
        (above("", np.nan, least=0.1, se=0.1), "fails"),
        (above("", 1e-12), "fails"),
    ],
)
def test_verdicts(claim, status):
    assert claim.status == status


def test_the_tolerance_is_bonferroni_s():
    # 1% over 200 claims, two-sided, is 4.06 standard errors.
    assert near("", 0, 0, se=1).tolerance == pytest.approx(4.056, abs=1e-3)
    assert near("", [0] * 10, 0, se=1).tolerance == pytest.approx(4.565, abs=1e-3)


def test_only_an_absent_data_set_or_the_config_excuses_an_untested_claim():
    untested, failing = (
        pd.DataFrame([vars(claim) | {"figure": "a"}])
        for claim in (Claim("Too few rows"), above("Too few rows", 0))
    )
    excused = as_table(untested, ["a", "absent"], {"a": ["Too few"]})
    assert standing(excused) == ["Claims: 0 hold, 0 fail, 2 not tested."]
    verify(excused)
    for claims, listed in ((untested, {"b": ["Too few"]}), (failing, {"a": ["Too few"]})):
        with pytest.raises(ValueError, match="a: Too few rows"):
            verify(as_table(claims, ["a"], listed))


def test_the_error_over_overlapping_splits_is_that_over_new_data_sets():
    """Two classes' error rates, where rows differ in difficulty and splits in luck."""
    rng, found = np.random.default_rng(0), []
    for _ in range(150):
        difficulty, luck = rng.normal(size=120), 0.3 * rng.normal(size=30)
        split, row = np.nonzero(rng.uniform(size=(30, 120)) < 0.5)
        margin = difficulty[row] + luck[split] * (row < 40) + 0.3 * rng.normal(size=len(row))
        rows = pd.DataFrame({"split": split, "row": row, "margin": margin})
        found.append(shares("", rows[row < 40], rows[row >= 40], below(0)))
    found = pd.DataFrame(found)
    assert found.se.mean() == pytest.approx((found.value - found.limit).std(), rel=0.2)
