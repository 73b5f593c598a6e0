"""The model of one new sample: a mixture of the classes' left-out laws, with free shares.

`sample` fits it in this order. The `depth` chooses the `laws`. Among each row's `neighbours`,
`novelty` finds the part that belongs to no class, and `unseen` describes its groups. The other rows
show the `shift`. Once every row is scored, `shares` estimates the classes' shares.
"""
