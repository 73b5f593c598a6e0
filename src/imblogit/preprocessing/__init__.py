"""From the values in a file to the values that a model takes. No label is used.

`encoding` fills a table's gaps and turns its categories into numbers.

`scales` recognises counts and their logarithms, and `genes` selects features. `steps` fits both to
the training data, and finds the conversion that brings new data to the same scale.
"""
