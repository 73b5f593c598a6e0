anisotropic:
  title: Spiked and power-law noise
  caption: >-
    {% set along = ends("strength", panel="spike along μ", method="max-margin", quantity="balanced") %}
    {% set across = ends("strength", panel="spike across μ", method="max-margin", quantity="balanced") %}
    Simulated mixtures with n = {{ n }}, d = {{ d }}, π = {{ pi }} and ‖μ‖ = {{ mu }}; {{ runs }} runs
    of max-margin and of logistic regression (λ = {{ l2 }}). Lines are the conjectured limit for a
    general covariance. With a spike of variance {{ along.high }}, max-margin's balanced error is
    {{ along.at_high | percent }} if the spike lies along μ, and {{ across.at_high | percent }} if it lies
    across. The bottom row sets its training logits beside their test law.
non_gaussian:
  title: Noise that is not Gaussian
  caption: >-
    {% set spread = rows(series="simulation", quantity="balanced", layout="μ spread out").value %}
    {% set one = rows(series="simulation", quantity="balanced", layout="μ on one feature").value %}
    Max-margin on simulated mixtures with n = {{ n }}, d = {{ d }}, π = {{ pi }} and ‖μ‖ = {{ mu }},
    with noise of variance 1 (Student's t has {{ freedom }} degrees of freedom); {{ runs }} runs. The
    Gaussian limit's balanced error is {{ rows(series="limit", quantity="balanced").value.mean() | percent }}.
    The three noises give {{ spread.min() | percent }} to {{ spread.max() | percent }} with μ spread over
    all features, and {{ one.min() | percent }} to {{ one.max() | percent }} with μ on one.
unequal_covariances:
  title: A covariance for each class
  caption: >-
    Simulated mixtures with n = {{ n }}, d = {{ d }}, π = {{ pi }} and ‖μ‖ = {{ mu }}; {{ runs }} runs
    of max-margin and of logistic regression (λ = {{ l2 }}). Lines are the conjectured limit. Above,
    the noise is white and the minority's variance is a multiple of the majority's. Below, the noise
    is nine times as strong along one axis of each pair of features, and the minority's axes turn.
