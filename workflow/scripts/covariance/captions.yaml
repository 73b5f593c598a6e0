anisotropic:
  title: Spiked and power-law noise
  caption: >-
    Simulated mixtures with n = {{ n }}, d = {{ d }}, π = {{ pi }} and ‖μ‖ = {{ mu }}; {{ runs }} runs
    of max-margin and of logistic regression (λ = {{ l2 }}). Lines are the conjectured limit for a
    general covariance. A spike hurts as far as it lies along μ, and truncation (bottom) survives.
non_gaussian:
  title: Noise that is not Gaussian
  caption: >-
    Max-margin on simulated mixtures with n = {{ n }}, d = {{ d }}, π = {{ pi }} and ‖μ‖ = {{ mu }},
    with noise of variance 1 (Student's t has {{ freedom }} degrees of freedom); {{ runs }} runs. With μ
    spread over all features the Gaussian limit holds. With μ on one, that feature's own noise shows
    through.
