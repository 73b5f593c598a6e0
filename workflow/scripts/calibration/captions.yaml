reliability:
  title: Imbalance worsens calibration, and the repair
  paper: Figures 8, 10 and 11
  caption: >-
    {% set before = ends("pi", stage="rebalanced") %}{% set after = ends("pi", stage="repaired") %}
    Max-margin on the simulated mixture with n = {{ n }}, d = {{ d }} and ‖μ‖ = {{ mu }}, rebalanced
    to β₀ = 0 with the true μ; {{ runs }} runs of {{ test_rows }} test rows. Points below the diagonal
    overstate the minority. The sigmoid of the logit has the calibration error (CE)
    {{ before.at_high | squared_error }} at π = {{ before.high }} and {{ before.at_low | squared_error }}
    at π = {{ before.low }}. The repair restores the slope and the prior that the theory gives, and leaves
    {{ after.at_high | squared_error }} and {{ after.at_low | squared_error }}.
calibration_metrics:
  title: Calibration against imbalance, signal and sample size
  paper: Figure 4, 5 or 7
  caption: >-
    Max-margin on the simulated mixture with d = {{ d }}, rebalanced to β₀ = 0 with the true μ;
    {{ runs }} runs. Each column varies one of π = {{ base.pi }}, ‖μ‖ = {{ base.mu }} and
    δ = {{ base.delta }}. The claims give the ranges in which less imbalance, more signal and more rows
    always lower each limit.
imdb_reliability:
  title: Imbalance worsens calibration on IMDb reviews
  paper: Figure 12
  caption: >-
    {% set error = ends("pi") %}
    {{ source }}; d = {{ d }}. {{ counts[0] }} {{ classes[0] }} training rows, with {{ classes[1] }}
    rows cut to each share π in training and test alike. Logistic regression with balanced class
    weights and the penalty λ = {{ l2 }}. Points below the diagonal overstate the minority. The
    calibration error (CE) is {{ error.at_high | squared_error }} at π = {{ error.high }} and
    {{ error.at_low | squared_error }} at π = {{ error.low }}.
