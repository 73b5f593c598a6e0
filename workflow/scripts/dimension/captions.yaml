dimension_effects:
  title: From high to low dimension
  caption: >-
    Logistic regression (λ = {{ l2 }}) on the simulated mixture with d = {{ d }}, π = {{ pi }} and
    ‖μ‖ = {{ mu }}; {{ runs }} runs. As rows outnumber features, the slope turns towards μ and training
    error meets test error. The data are separable left of δ_c = {{ threshold }}.
separability:
  title: When the training set is separable
  caption: >-
    Simulated mixtures with d = {{ d }} and π = {{ pi }}; {{ runs }} growing samples for each ‖μ‖,
    each decided exactly. Samples are separable below the curve δ_c and not above it.
convergence:
  title: Convergence to the limit
  caption: >-
    Max-margin on the simulated mixture with δ = {{ delta }}, π = {{ pi }} and ‖μ‖ = {{ mu }};
    {{ runs }} runs. The training logits (in Wasserstein distance, class by class) and the parameters
    approach their limits at about the rate 1/√n.
