gmm_logits:
  title: Training logits are test logits truncated at the margin
  paper: Figure 1
  caption: >-
    {{ source }}; n = {{ n }}, d = {{ d }}, π = {{ pi }}. Filled bars are the max-margin training logits,
    and the share of each class that lies on its margin is written there. Dashed is the limiting
    density of test logits. The fit has ρ = {{ fit.rho }}, β₀ = {{ fit.beta0 }} and κ = {{ fit.kappa }};
    the limit has {{ limit.rho }}, {{ limit.beta0 }} and {{ limit.kappa }}.
ifnb_logits:
  title: Truncation on stimulated T cells (ifnb)
  paper: Figure 2
  caption: &real_logits >-
    {{ source }}. The classes are {{ classes[0] }} ({{ counts[0] }} training rows) and {{ classes[1] }}
    ({{ counts[1] }}); n = {{ n }}, d = {{ d }}, π = {{ pi }}, and {{ test_rows }} test
    rows{% if grouped %} from other groups{% endif %}. Training logits are filled, and test logits outlined.
    {% if far_out %}The end bars also hold the logits that lie further out, up to {{ far_out }} in a panel.{% endif %}
    The model is logistic regression with the penalty λ = {{ l2 }}{% if separable %}, beside its
    max-margin limit, where the share of training rows on each margin is written. Max-margin's test
    error{% else %}. The training rows are not separable, so there is no margin to truncate them at. Test
    error{% endif %} is {{ errors.minority | percent }} in the minority, {{ errors.majority | percent }} in
    the majority and {{ errors.total | percent }} over all test rows. The claims use {{ splits }} such splits.
    {% if forecast %}Dashed is the Gaussian law that the theory forecasts from the test rows alone, with
    no fit; its errors are {{ forecast.errors[0] | percent }} and {{ forecast.errors[1] | percent }}.
    {% for name, c in shapes.items() if c.skewness | abs > 0.5 or not 0.8 < c.width < 1.25 %}It misses
    the {{ name }}'s shape: it is {{ c.width }} times as wide as the test logits, whose skewness is
    {{ c.skewness }}. {% if loop.last %}The forecast knows only means and covariances, and real rows near
    the boundary need not lie as a Gaussian's would.{% endif %}{% endfor %}{% else %}The theory cannot
    forecast this fit from the test rows, which happens if they are few or barely separable.{% endif %}
    {% if "microsoft/resnet-18" in source %}The paper's ResNet was trained on CIFAR-10, and this one on
    ImageNet.{% endif %}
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
