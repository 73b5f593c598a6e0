"""Users' files and objects, as they really come, to one form: a `sheet`.

`formats` picks a reader: `delimited` text, `binary` arrays, or `cells`, which may stay `stored` on
disk. `labelled` adds the `labels`, and `tables` sorts a table's columns into features and others.
A `survey` checks every value. For new data, `matching` finds a model's features by name.
"""
