margin_geometry:
  title: What the margin ratio does, in two dimensions
  paper: Figure 3
  caption: >-
    A simulated, separable sample with n = {{ n }}, d = 2, π = {{ pi }} and ‖μ‖ = {{ mu }}, fitted
    at τ = {{ tau }}. The ratio τ moves the boundary alone, and neither the slope nor the two margins.
error_vs_tau:
  title: The three errors against the margin ratio
  paper: Figure 4, 5 or 7
  caption: >-
    {% set best = rows(series="optimum", quantity="balanced").tau %}
    {% set drawn = best.between(*[tau.first, tau.last] | sort).sum() | int %}
    {% set negative = (best < 0).sum() | int %}{% set beyond = best.size - drawn - negative %}
    Simulated mixture with ‖μ‖ = {{ mu }} and π = {{ pi }}, at
    {% for size in sizes %}n = {{ size.n }}, d = {{ size.d }}{{ " and at " if not loop.last else "" }}{% endfor %};
    {{ runs }} runs. A wider margin for the minority trades its error against the majority's.
    {% if drawn %}In {{ drawn }} of {{ best.size }} panels, the three limits meet at τ_opt (dotted),
    where the balanced error is least.{% endif %}
    {% if beyond %}In {{ beyond }} of {{ best.size }} panels, τ_opt lies outside the range drawn.{% endif %}
    {% if negative %}In {{ negative }} of {{ best.size }} panels, τ_opt is negative: no ratio of margins
    makes the errors equal, and only a shift of the intercept does.{% endif %}
error_vs_pi:
  title: The three errors against imbalance, plain and rebalanced
  paper: Figure 4, 5 or 7
  caption: >-
    {% set plain = ends("pi", quantity="minority", margin="plain") %}
    {% set rebalanced = ends("pi", quantity="minority", margin="rebalanced") %}
    Simulated mixture with ‖μ‖ = {{ mu }}, at
    {% for size in sizes %}n = {{ size.n }}, d = {{ size.d }}{{ " and at " if not loop.last else "" }}{% endfor %};
    {{ runs }} runs, each drawn at its actual share ⌈nπ⌉/n. From π = {{ plain.high }} to {{ plain.low }},
    the minority's error, averaged over the panels, goes from {{ plain.at_high | percent }} to
    {{ plain.at_low | percent }} for plain max-margin, and from {{ rebalanced.at_high | percent }} to
    {{ rebalanced.at_low | percent }} when rebalanced. Rebalanced applies the limit's τ_opt to each fit,
    which needs the true μ; its three limits coincide.
optimal_tau:
  title: The best margin ratio, and its pole
  caption: >-
    The limit at ‖μ‖ = {{ mu }} and δ = {{ delta }}. As π tends to 0, the size of τ_opt grows as 1/√π up
    to a logarithm.{% if pole %} Below π = {{ pole }} it is negative: the best boundary lies among the
    majority's training rows, where no ratio of margins can put it.{% endif %} Shifting the intercept
    always works.
