"""Sentences, plots and pages from a diagnosis's summary. No statistic is computed here.

`verdict` and `advice` write the sentences, and `document` the content of summary.json. `page` lays
that out with the `plots`. `result` is the object that holds them for the user.
"""
