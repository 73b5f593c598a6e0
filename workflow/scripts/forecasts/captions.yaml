real_learning_curves:
  title: Learning curves of real cells, forecast from a pilot
  caption: >-
    {% for p in pilots %}{{ p.source }}. A pilot has {{ p.counts[0] }} rows of {{ p.classes[0] }} and
    {{ p.counts[1] }} of {{ p.classes[1] }}, with d = {{ p.d }}. {% endfor %}In each of {{ runs }} runs,
    half of the {{ "groups" if pilots[0].grouped else "rows" }} give the forecasts and the other half the
    real fits; all are averaged over the runs, and the bars show only how those differ.
    Either all rows grow, or the rare ones alone.
    {% if pilots[0].grouped %}The fits are tested on the pilot's groups, which are new to them, while the
    forecasts take rows for independent.{% endif %}
    {% if pilots[0].soft_margin %}The classes overlap, so the margin is soft, with
    C = {{ pilots[0].soft_margin | rounded }}.{% endif %}
    The plain plug-in takes a pilot's means and covariances for the truth.
    {% if means %}Over the sizes at which all three are known, max-margin's mean error is
    {{ means.fit | percent }}, its forecast {{ means.forecast | percent }} and the plug-in's
    {{ means["plug-in"] | percent }}.{% endif %}
