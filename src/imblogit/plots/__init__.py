"""Each function draws one figure from its table, and computes nothing."""
