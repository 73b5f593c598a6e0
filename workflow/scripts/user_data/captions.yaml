logits:
  title: Training and test logits
  caption: '{% include "truncation/ifnb_logits" %}'
error_vs_tau:
  title: The three errors against the margin ratio
  caption: >-
    {% import "real_data/sentences.jinja" as say with context %}
    {{ say.design() }} {{ say.max_margin() }} {{ say.against_tau() }}
error_vs_pi:
  title: The three errors against imbalance
  caption: >-
    {% import "real_data/sentences.jinja" as say with context %}
    {{ say.design() }} {{ say.max_margin() }} {{ say.against_pi() }}
reliability:
  title: Calibration against imbalance
  caption: >-
    {% import "real_data/sentences.jinja" as say with context %}
    {% set error = ends("pi", quantity="calibration_error") %}
    {{ say.design() }} The model is logistic regression with balanced class weights and the penalty
    λ = {{ l2 }}. It is trained on as many rows as each share π allows, and the test rows are weighted
    to that share. Points below the diagonal overstate the minority. The calibration error (CE) is
    {{ error.at_high | squared_error }} at π = {{ error.high | rounded }} and
    {{ error.at_low | squared_error }} at π = {{ error.low | rounded }}.
learning_curves:
  title: Learning curves, forecast from a pilot
  caption: '{% include "forecasts/real_learning_curves" %}'
