"""No convergence or verdict hangs on the processor or the seed."""

import platform
import subprocess
import sys

import pytest

from helpers import Checkout

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 kernels"),
]


@pytest.fixture(params=["Haswell", "Sandybridge"])
def checkout(request, tmp_path):
    checkout = Checkout(tmp_path)
    checkout.environment["OPENBLAS_CORETYPE"] = request.param
    return checkout


@pytest.mark.parametrize("seed", range(3))
def test_verify_passes(checkout, seed):
    assert "0 fail" in checkout.snakemake("verify", config=[f"seed={seed}"])


def test_the_softmax_converges_for_200_seeds(checkout):
    code = """
from multiclass.fit import multiclass_gmm
from common.seeds import stream
for seed in range(200):
    multiclass_gmm(stream(seed, "multiclass_gmm", 0), n=2500, d=600, shares=[5, 3, 2], mu=4, C=1e8)
"""
    subprocess.run([sys.executable, "-c", code], env=checkout.environment, check=True)
