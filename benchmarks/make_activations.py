"""Activations that nothing was tuned on: python benchmarks/make_activations.py DATA FOLDER.

It needs the `embed` extra, and takes about ten minutes on one core.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

from common.seeds import stream
from data import corpora
from data.hidden_states import encode_layers
from imblogit.core.arrays import Array

COMMON, RARE = 1000, 500
# ImageNet's, by colour.
MEAN = torch.tensor([0.485, 0.456, 0.406])[:, None, None]
DEVIATION = torch.tensor([0.229, 0.224, 0.225])[:, None, None]


def chosen(name: str, is_rare: Array) -> tuple[Array, Array]:
    rng = stream("activations", name)
    common = rng.choice(np.flatnonzero(~is_rare), COMMON, replace=False)
    rare = rng.choice(np.flatnonzero(is_rare), RARE, replace=False)
    rows = rng.permutation(np.append(common, rare))
    return rows, is_rare[rows].astype(int)


def sentiment(data: Path, model: str, rare: str) -> dict[str, Array]:
    """From each review's last 40 words, where its verdict usually is."""
    corpus = corpora.imdb(data / "imdb-test-split.tar.gz")
    rows, y = chosen(model, corpus.labels == rare)
    endings = np.array([" ".join(text.split()[-40:]) for text in corpus.items[rows]], object)
    return {"X": encode_layers(endings, model, lambda _: None, tokens=56), "y": y}


@torch.inference_mode()
def images(data: Path, model: str, rare: str) -> dict[str, Array]:
    """Each layer's class token, for images of 112 pixels."""
    corpus = corpora.cifar10(data / "cifar10-test-split.tar.gz")
    rows, y = chosen(model, corpus.labels == rare)
    network = AutoModel.from_pretrained(model).eval()
    features = []
    for batch in torch.tensor(corpus.items[rows]).split(32):
        pixels = torch.nn.functional.interpolate(batch / 255, size=112, mode="bicubic")
        states = network((pixels - MEAN) / DEVIATION, output_hidden_states=True).hidden_states
        features.append(torch.stack([layer[:, 0] for layer in states], dim=1))
    return {"X": torch.cat(features).numpy(), "y": y}


def main(data: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / "cats_dinov2", **images(data, "facebook/dinov2-small", "cat"))
    distilbert = "distilbert/distilbert-base-uncased"
    np.savez(folder / "negative_distilbert", **sentiment(data, distilbert, "negative"))
    np.savez(folder / "positive_gpt2", **sentiment(data, "openai-community/gpt2", "positive"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
