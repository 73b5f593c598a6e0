margin_geometry:
  title: What the margin ratio does, in two dimensions
  paper: Figure 3
  caption: >-
    A simulated, separable sample with n = {{ n }}, d = 2, π = {{ pi }} and ‖μ‖ = {{ mu }}, fitted
    at τ = {{ tau }}. The slope and the two margins stay where they are; only the boundary moves.
error_vs_tau:
  title: The three errors against the margin ratio
  paper: Figure 4, 5 or 7
  caption: >-
    Simulated mixture with ‖μ‖ = {{ mu }} and π = {{ pi }}, at
    {% for size in sizes %}n = {{ size.n }}, d = {{ size.d }}{{ " and at " if not loop.last else "" }}{% endfor %};
    {{ runs }} runs. A wider margin for the minority trades its error against the majority's. The
    three errors meet at τ_opt, where the balanced error is least.
error_vs_pi:
  title: The three errors against imbalance, plain and rebalanced
  paper: Figure 4, 5 or 7
  caption: >-
    Simulated mixture with ‖μ‖ = {{ mu }} and π from {{ pi.first }} to {{ pi.last }}, at
    {% for size in sizes %}n = {{ size.n }}, d = {{ size.d }}{{ " and at " if not loop.last else "" }}{% endfor %};
    {{ runs }} runs, each drawn at its actual share ⌈nπ⌉/n. Plain max-margin loses the minority as π
    falls. Rebalanced applies the limit's τ_opt to each fit, which needs the true μ; its three
    limits coincide.
optimal_tau:
  title: The best margin ratio, and its pole
  caption: >-
    The limit at ‖μ‖ = {{ mu }} and δ = {{ delta }}. The size of τ_opt grows as 1/√π up to a
    logarithm.{% if pole %} Below π = {{ pole }} it is negative: the best boundary lies among the
    majority's training rows, where no ratio of margins can put it.{% endif %} Shifting the intercept
    always works.
