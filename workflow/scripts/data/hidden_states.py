"""Every layer of a language model, as features. Needs the `embed` extra."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from imblogit.core.arrays import Array

_TEXTS_PER_BATCH = 16


@torch.inference_mode()
def encode_layers(texts: Array, model: str, advance: Callable[[int], object], tokens: int) -> Array:
    """Texts × layers × width: each layer's mean over the tokens. Layer 0 is the embedding."""
    network, tokenizer = _load(model)
    features = []
    for start in range(0, len(texts), _TEXTS_PER_BATCH):
        batch = texts[start : start + _TEXTS_PER_BATCH].tolist()
        inputs = tokenizer(
            batch, truncation=True, max_length=tokens, padding=True, return_tensors="pt"
        ).to(network.device)
        states = torch.stack(network(**inputs, output_hidden_states=True).hidden_states, dim=1)
        shares = inputs.attention_mask / inputs.attention_mask.sum(dim=1, keepdim=True)
        features.append(torch.einsum("nltd,nt->nld", states.float(), shares).cpu().numpy())
        advance(len(batch))
    return np.concatenate(features)


@cache
def _load(model: str) -> tuple[Any, Any]:
    tokenizer = AutoTokenizer.from_pretrained(model, padding_side="right")
    # Models that only generate have no token for padding, and the mask hides whichever is used.
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    network = AutoModel.from_pretrained(model, use_safetensors=True)
    return network.to("cuda" if torch.cuda.is_available() else "cpu").eval(), tokenizer
