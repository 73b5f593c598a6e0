"""The saved model, and its use on new data.

`storage` writes and reads a `model`, and `old_formats` opens those of earlier releases. A model
keeps its `source` and a `training_record`: the `reference` statistics, the `limits` of familiar
rows, and left-out logits, also after `thinning`.

The `annotator` treats new rows. It takes them through `conversion`, allows for `missing` genes,
divides them into `samples`, and fits a `mixture` to each. The `findings` make up a `prediction`,
which `notes` puts into words, and which is written to `cells` or `files`.
"""
