"""The data sets behind the figures: download, read, check and split."""
