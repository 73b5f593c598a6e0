"""Theory beside fits: each function returns the numbers that one figure draws.

The column `part` says what a row is. A `simulation` row has the mean `value` of a `quantity` over
`runs`, its standard error `se`, and the theory's `limit` for it. A `theory` row is on a curve.
"""
