"""Users' files and objects, as they really come, to one form: a `sheet`.

`formats` picks a reader: `delimited` text, `binary` arrays, or `cells`, which may stay `stored` on
disk or come as `tenx` files. `labelled` adds the `labels`, joined by any `keys`, and has the table
`transposed` if its rows are features. `tables` sorts a table's columns into features and others.
A `survey` checks every value. For new data, `matching` finds a model's features by their `names`.
"""
