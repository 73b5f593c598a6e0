"""The saved model, and its use on new data.

`storage` writes and reads a `model`, and `old_formats` opens those of earlier releases. A model
keeps a `training_record`, by which `annotator` treats new rows: it allows for `missing` genes,
flags `novelty` against the `reference` statistics, and takes out a `shift`. `files` writes the
predictions.
"""
