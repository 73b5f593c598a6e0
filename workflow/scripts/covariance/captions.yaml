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
unequal_covariances:
  title: A covariance for each class
  caption: >-
    Simulated mixtures with n = {{ n }}, d = {{ d }}, π = {{ pi }} and ‖μ‖ = {{ mu }}; {{ runs }} runs
    of max-margin and of logistic regression (λ = {{ l2 }}). Lines are the conjectured limit. Above,
    the noise is white and the minority's variance is a multiple of the majority's. Below, the noise
    is nine times as strong along one axis of each pair of features, and the minority's axes turn.
