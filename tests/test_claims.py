import numpy as np
import pytest

from imblogit.claims.judging import above, near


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
        (above("", 1, 0, se=0.1), "holds"),
        (above("", 0.1, 0, se=0.1), "not tested"),
        (above("", [1, -1], 0, se=0.1), "fails"),
        (above("", 0, 0), "fails"),
    ],
)
def test_verdicts(claim, status):
    assert claim.status == status


def test_the_tolerance_is_bonferroni_s():
    # 1% over 200 claims, two-sided, is 4.06 standard errors.
    assert near("", 0, 0, se=1).tolerance == pytest.approx(4.056, abs=1e-3)
    assert near("", [0] * 10, 0, se=1).tolerance == pytest.approx(4.565, abs=1e-3)
