high_imbalance_tau:
  title: Which margin ratios save a vanishing minority
  paper: Figure 6
  caption: >-
    Max-margin on the simulated mixture with d = {{ d }}, n = {{ n }}, π = d⁻ᵃ and
    ‖μ‖ = {{ C }}·d^(b/2), at b = {{ b }} and c = {{ c }}; runs in each cell: {{ runs }}. Above is
    simulation, and below the proportional limit at the same size. The theorem's region is outlined. Its
    edges become sharp only as d grows without bound.
high_imbalance_phases:
  title: The three phases of high imbalance
  paper: Figure 6
  caption: >-
    Max-margin on the simulated mixture with d = {{ d }}, n = {{ n }}, π = d⁻ᵃ and
    ‖μ‖ = {{ C }}·d^(b/2), at c = {{ c }}; runs in each cell: {{ runs }}. As d grows without bound, the
    minority is lost above a − c = b at τ = 1, and above a − c = 2b with the limit's τ_opt, which needs
    the true μ. At a finite d, both edges are blurred.
