dimension_effects:
  title: From high to low dimension
  caption: >-
    {% set rho = ends("delta", quantity="rho") %}{% set gap = ends("delta", quantity="gap") %}
    Logistic regression (λ = {{ l2 }}) on the simulated mixture with d = {{ d }}, π = {{ pi }} and
    ‖μ‖ = {{ mu }}; {{ runs }} runs. From δ = {{ rho.low }} to {{ rho.high }}, the cosine between the slope
    and μ goes from {{ rho.at_low | rounded }} to {{ rho.at_high | rounded }}, and the gap from training
    to test error from {{ gap.at_low | percent }} to {{ gap.at_high | percent }}. In the limit, the data are
    separable left of δ_c = {{ threshold }}.
separability:
  title: When the training set is separable
  caption: >-
    Simulated mixtures with d = {{ d }} and π = {{ pi }}; {{ runs }} growing samples for each ‖μ‖,
    each decided exactly. The curve is δ_c. In the limit, samples are separable below it and not above it.
convergence:
  title: Convergence to the limit
  caption: >-
    {% set distance = ends("n", quantity="W2") %}
    Max-margin on the simulated mixture with δ = {{ delta }}, π = {{ pi }} and ‖μ‖ = {{ mu }};
    {{ runs }} runs. Left is the Wasserstein distance, class by class, from the training logits to their
    limit: {{ distance.at_low | rounded }} at n = {{ distance.low }} and {{ distance.at_high | rounded }} at
    n = {{ distance.high }}. Right are the parameters' distances to theirs. Dashed lines fall as 1/√n.
