"""The exact max-margin solver.

`solver` states a `problem`, and `dual_coordinate_descent` guesses its support vectors. `pivoting`
goes from that guess to the optimum. If it does not settle, `augmented_lagrangian` does. Whichever
finishes, the answer is certified by the problem's duality gap.
"""
