loo_logits:
  title: Leave-one-out logits recover the test distribution
  caption: >-
    Max-margin on the simulated mixture (n = {{ n }}, d = {{ d }}, π = {{ pi }}, ‖μ‖ = {{ mu }}) and on
    {{ cells.source }} ({{ cells.classes[1] }} against the rest; n = {{ cells.n }}, d = {{ cells.d }},
    π = {{ cells.pi }}). Leave-one-out logits (dotted) come from the training rows alone, and estimate
    the distribution of the test logits (solid). Training logits are filled.
remedies:
  title: Remedies for imbalance, compared
  caption: >-
    {% set change = rows(quantity="change", remedy=["class weights", "oversampling", "SMOTE"]).value %}
    {{ runs }} simulated mixtures (n = {{ n }}, d = {{ d }}, π = {{ pi }}, ‖μ‖ = {{ mu }}) and as many
    half splits of {{ cells.source }} ({{ cells.classes[1] }} against the rest; n = {{ cells.n }},
    d = {{ cells.d }}, π = {{ cells.pi }}). Lower is better. The remedies are applied to max-margin,
    whose confidence is the sigmoid of its logit; mixup needs soft labels and uses logistic regression
    (λ = {{ l2 }}). Under class weights, oversampling or SMOTE, the largest change of a test logit
    averages at most {{ "%.5f" | format(change.max() + 0.000005) }}.
