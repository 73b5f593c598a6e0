"""Whether rows are related, so that a row which is left out keeps relatives in the fit.

1. `groupings` lists what could tie rows together: columns, stems of ids, and orders.
2. `ridge` is a quick classifier on some rows, with which any grouping can be tried.
3. `search` keeps the grouping that changes its error most, if any does beyond chance.
4. `confounding` finds what no leaving out can mend.
"""
