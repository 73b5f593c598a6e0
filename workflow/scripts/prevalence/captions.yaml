class_shares:
  title: A class's share of a new sample
  caption: >-
    {{ runs }} simulated mixtures (n = {{ n }}, d = {{ d }}, π = {{ pi }}, ‖μ‖ = {{ mu }}) and as many
    half splits of {{ cells.source }} ({{ cells.classes[1] }} against the rest; n = {{ cells.n }},
    d = {{ cells.d }}, π = {{ cells.pi }}). Each new sample is made of test rows. A correction finds the
    share at which the two classes' mean logits under max-margin would give the sample's. Truncation moves
    the training logits' means apart, and leaves those of left-out logits alone. The 95% intervals of
    model.shares held the truth in {{ "%.0f" | format(100 * covered) }}% of the samples.
