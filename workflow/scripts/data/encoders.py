"""Pretrained networks as feature extractors. Needs the `embed` extra."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer
from transformers.utils import logging

from imblogit.core.arrays import Array

_IMAGES_PER_BATCH = 16
_TOKENS_PER_BATCH = 2048


@torch.inference_mode()
def encode_images(images: Array, model: str, advance: Callable[[int], object]) -> Array:
    """The pooled last layer, after the model's own resizing and normalisation."""
    network, prepare = _load(model, AutoImageProcessor)
    features = []
    for start in range(0, len(images), _IMAGES_PER_BATCH):
        batch = list(images[start : start + _IMAGES_PER_BATCH])
        inputs = prepare(batch, return_tensors="pt", input_data_format="channels_first")
        features.append(network(**inputs.to(network.device)).pooler_output.flatten(1).cpu())
        advance(len(batch))
    return torch.cat(features).numpy()


@torch.inference_mode()
def encode_texts(texts: Array, model: str, advance: Callable[[int], object], tokens: int) -> Array:
    """The last layer's [CLS] state. Texts of like length share a batch, which spares padding."""
    network, tokenizer = _load(model, AutoTokenizer)
    ids = tokenizer(texts.tolist(), truncation=True, max_length=tokens)["input_ids"]
    waiting = sorted(range(len(ids)), key=lambda row: -len(ids[row]))
    features = np.empty((len(ids), network.config.hidden_size), np.float32)
    while waiting:
        size = max(_TOKENS_PER_BATCH // len(ids[waiting[0]]), 1)
        batch, waiting = waiting[:size], waiting[size:]
        inputs = tokenizer.pad({"input_ids": [ids[row] for row in batch]}, return_tensors="pt")
        features[batch] = network(**inputs.to(network.device)).last_hidden_state[:, 0].cpu().numpy()
        advance(len(batch))
    return features


@cache
def _load(model: str, preprocessor: Any) -> tuple[Any, Any]:
    logging.set_verbosity_error()
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"
    network = AutoModel.from_pretrained(model, use_safetensors=True)
    return network.to(device).eval(), preprocessor.from_pretrained(model)
