"""The real networks on a few rows. Needs the `embed` extra, and downloads the models."""

import numpy as np
import pytest

from data import corpora

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("default")]


@pytest.fixture
def encoders():
    pytest.importorskip("transformers")
    return pytest.importorskip("data.encoders")


def test_a_text_s_features_do_not_depend_on_its_batch(encoders):
    texts = np.array(["A fine film.", "Dull " * 600, "Not what I had hoped for, sadly."], object)
    together, *alone = (
        encoders.encode_texts(batch, "google-bert/bert-base-uncased", int, 512)
        for batch in (texts, *np.split(texts, 3))
    )
    assert together.shape == (3, 768)
    np.testing.assert_allclose(together, np.vstack(alone), atol=1e-4)


def test_image_features_tell_ships_from_frogs(encoders, shared):
    corpus = corpora.cifar10(shared("data/cifar10-test-split.tar.gz"))
    images = np.vstack([corpus.items[corpus.labels == name][:16] for name in ("ship", "frog")])
    ships, frogs = np.split(encoders.encode_images(images, "microsoft/resnet-18", int), 2)
    direction = ships[:8].mean(axis=0) - frogs[:8].mean(axis=0)
    assert np.mean((ships[8:] @ direction)[:, None] > frogs[8:] @ direction) > 0.95
