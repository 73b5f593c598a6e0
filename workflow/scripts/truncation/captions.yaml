gmm_logits:
  title: Training logits are test logits truncated at the margin
  paper: Figure 1
  caption: >-
    {{ source }}; n = {{ n }}, d = {{ d }}, π = {{ pi }}. Max-margin training logits (filled) follow
    the limiting test density (dashed) beyond the margin, and the rest of each class is piled on it.
    The fit has ρ = {{ fit.rho }}, β₀ = {{ fit.beta0 }} and κ = {{ fit.kappa }}; the limit has
    {{ limit.rho }}, {{ limit.beta0 }} and {{ limit.kappa }}.
ifnb_logits:
  title: Truncation on stimulated T cells (ifnb)
  paper: Figure 2
  caption: &real_logits >-
    {{ source }}. {{ classes[0] }} ({{ counts[0] }} training rows) against {{ classes[1] }}
    ({{ counts[1] }}); n = {{ n }}, d = {{ d }}, π = {{ pi }}, and {{ test_rows }} test rows.
    Logistic regression with the penalty λ = {{ l2 }}{% if separable %}, beside its max-margin limit.
    Test logits (outlines) cross the margin, and training logits (filled) pile up on it, in the
    shares written there{% else %}; the rows are not separable, so there is no margin{% endif %}.
    Test error is {{ errors.minority | percent }} in the minority, {{ errors.majority | percent }} in
    the majority and {{ errors.total | percent }} over all test rows. The claims use {{ splits }} such splits.
    {% if forecast %}Dashed is the Gaussian law that the theory forecasts from the test rows alone, with
    no fit; its errors are {{ forecast.errors[0] | percent }} and {{ forecast.errors[1] | percent }}.
    {% for name, c in shapes.items() if c.skewness | abs > 0.5 or not 0.8 < c.width < 1.25 %}It misses
    the {{ name }}'s shape: it is {{ c.width }} times as wide as the test logits, whose skewness is
    {{ c.skewness }}. {% if loop.last %}The forecast knows only means and covariances, and real rows near
    the boundary need not lie as a Gaussian's would.{% endif %}{% endfor %}{% else %}The test rows are too few,
    or too near to inseparable, to forecast this fit.{% endif %}
    {% if "resnet" in source %}The paper's ResNet was trained on CIFAR-10; microsoft/resnet-18 was
    trained on ImageNet.{% endif %}
pbmc_logits:
  title: Truncation on a rare T-cell type (PBMC)
  caption: *real_logits
cifar_logits:
  title: Truncation on ResNet-18 features of CIFAR-10
  paper: Figure 2
  caption: *real_logits
imdb_logits:
  title: Truncation on BERT features of IMDb reviews
  paper: Figure 2
  caption: *real_logits
