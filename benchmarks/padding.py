"""Batching texts by length against padding all to 512 tokens: python benchmarks/padding.py IMDB."""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from common.seeds import stream
from data.corpora import imdb
from data.encoders import encode_texts

MODEL, REVIEWS = "google-bert/bert-base-uncased", 60

texts = stream("padding").choice(imdb(Path(sys.argv[1])).items, REVIEWS, replace=False)
network, tokenizer = AutoModel.from_pretrained(MODEL).eval(), AutoTokenizer.from_pretrained(MODEL)
encode_texts(texts[:1], MODEL, int, 512)

start = time.perf_counter()
ours = encode_texts(texts, MODEL, int, 512)
middle = time.perf_counter()
with torch.inference_mode():
    options = {
        "padding": "max_length",
        "truncation": True,
        "max_length": 512,
        "return_tensors": "pt",
    }
    batches = (tokenizer(batch.tolist(), **options) for batch in np.split(texts, REVIEWS // 4))
    padded = torch.cat([network(**batch).last_hidden_state[:, 0] for batch in batches]).numpy()
ratio, gap = (time.perf_counter() - middle) / (middle - start), np.abs(ours - padded).max()
print(
    f"{REVIEWS} reviews in {middle - start:.1f} s, {ratio:.2f} times as fast; largest gap {gap:.1e}"
)
