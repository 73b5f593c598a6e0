prox:
  title: The proximal map of the logistic loss
  paper: Figure 13
  caption: >-
    Training moves a row's margin from x to prox(x), here at the strengths γ = {{ gamma }}. On the
    scale log γ the map tends to max(x, 1), which is truncation; two far larger strengths show how
    slowly.
ridgeless_limit:
  title: Logistic regression tends to max-margin
  caption: >-
    {% set angle = ends("l2") %}
    Separable simulated mixture with n = {{ n }}, d = {{ d }}, π = {{ pi }} and ‖μ‖ = {{ mu }};
    {{ runs }} runs. The angle between the logistic and the max-margin slope is
    {{ angle.at_high | rounded }}° at λ = {{ angle.high }} and {{ angle.at_low | rounded }}° at
    λ = {{ angle.low }}. It tends to 0 with the penalty, but only about as 1/log(1/λ).
logistic_logits:
  title: Logits of logistic regression on inseparable data
  caption: >-
    Logistic regression (λ = {{ l2 }}) on the simulated mixture with d = {{ d }}, π = {{ pi }} and
    ‖μ‖ = {{ mu }}, at δ = {{ delta }}; {{ runs }} runs pooled. The data are inseparable above
    δ_c = {{ threshold }}. In the limit (lines), test logits are Gaussian, and training logits are their
    image under the proximal map, which pushes the wrong side's tail back.
