"""Real tensors, on a GPU if there is one. Each library is skipped unless it is installed."""

import numpy as np
import pandas as pd
import pytest

from imblogit import RebalancedClassifier, diagnose

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("default")]


def in_torch(X, y):
    torch = pytest.importorskip("torch")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    values = torch.tensor(X, dtype=torch.bfloat16, device=device, requires_grad=True)
    return 1 * values, torch.tensor(y, device=device)


def in_jax(X, y):
    jnp = pytest.importorskip("jax.numpy")
    return jnp.asarray(X, jnp.bfloat16), jnp.asarray(y)


def in_cupy(X, y):
    cupy = pytest.importorskip("cupy")
    return cupy.asarray(X, np.float16), cupy.asarray(y)


@pytest.mark.parametrize("convert", [in_torch, in_jax, in_cupy])
def test_a_tensor_gives_the_numbers_of_its_values(convert):
    rng = np.random.default_rng(0)
    y = (np.arange(120) % 5 == 0).astype(np.int32)
    # Sixteenths, which every one of these types holds exactly.
    X = np.round(16 * (rng.normal(size=(120, 5, 20)) + y[:, None, None] / 2)) / 16
    groups = np.arange(120) // 10
    tensor, labels = convert(X, y)
    print(type(tensor), tensor.dtype, tensor.device)

    expected = diagnose(X, labels=y, groups=groups)
    for data in (tensor, {layer: tensor[:, layer] for layer in range(5)}):
        found = diagnose(data, labels=labels, groups=convert(X, groups)[1])
        pd.testing.assert_frame_equal(found.views, expected.views)
        pd.testing.assert_frame_equal(found.model.predict(data), expected.model.predict(X))
    fitted = RebalancedClassifier().fit(tensor[:, 0], labels)
    plain = RebalancedClassifier().fit(X[:, 0], y)
    np.testing.assert_allclose(fitted.predict_proba(tensor[:, 1]), plain.predict_proba(X[:, 1]))
