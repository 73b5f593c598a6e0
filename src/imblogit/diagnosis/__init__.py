"""The statistics of `diagnose`, in stages whose results are typed. `pipelines.diagnose` calls them.

1. `reading` gives the labelled rows, with the `targets` that were asked for.
2. `fitting` has them go through `preparing`, searches them for `dependence`, fits and blends their
   `views`, looks for `giveaways` of the label, and makes the model.
3. `findings` examines the left-out scores: by class, by `class_pairs`, and for `markers`.
4. `evaluation` scores any test rows.
5. `summary` gathers it all, with the `row_table`.
"""
