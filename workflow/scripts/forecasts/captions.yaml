real_learning_curves:
  title: Learning curves of real cells, forecast from a pilot
  caption: >-
    {% for p in pilots %}{{ p.source }}: pilots of {{ p.counts[0] }} {{ p.classes[0] }} and
    {{ p.counts[1] }} {{ p.classes[1] }}, with d = {{ p.d }}. {% endfor %}In each of {{ runs }} runs,
    half of the cells give the forecasts and the other half the real fits; all are averaged over the
    runs. Either all rows grow, or the rare ones alone. The plain plug-in takes a pilot's means and
    covariances for the truth, and is too hopeful.
