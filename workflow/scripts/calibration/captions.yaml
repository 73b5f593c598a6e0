reliability:
  title: Imbalance worsens calibration, and the repair
  paper: Figures 8, 10 and 11
  caption: >-
    Max-margin on the simulated mixture with n = {{ n }}, d = {{ d }} and ‖μ‖ = {{ mu }}, rebalanced
    to β₀ = 0 with the true μ; {{ runs }} runs of {{ test_rows }} test rows. The sigmoid of the logit
    overstates the minority, the more so the rarer it is. Restoring the slope and the prior that the
    theory gives repairs it. CE is the calibration error.
calibration_metrics:
  title: Calibration against imbalance, signal and sample size
  paper: Figure 4, 5 or 7
  caption: >-
    Max-margin on the simulated mixture with d = {{ d }}, rebalanced to β₀ = 0 with the true μ;
    {{ runs }} runs. Each column varies one of π = {{ base.pi }}, ‖μ‖ = {{ base.mu }} and
    δ = {{ base.delta }}. Less imbalance, more signal and more rows all help here; the claims give
    the ranges in which they always do.
imdb_reliability:
  title: Imbalance worsens calibration on IMDb reviews
  paper: Figure 12
  caption: >-
    {{ source }}; d = {{ d }}. {{ counts[0] }} {{ classes[0] }} training rows, with {{ classes[1] }}
    rows cut to each share π in training and test alike. Logistic regression with balanced class
    weights and the penalty λ = {{ l2 }}. Once the class is rare, its confidence is overstated.
    CE is the calibration error.
