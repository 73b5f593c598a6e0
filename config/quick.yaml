# Small sizes, laid over config.yaml. Everything goes under quick/.
folder: quick
offline: true

too_small:
  error_vs_pi: ["Errors, ρ, β₀ and κ equal the authors' published means"]

figures:
  gmm_logits: {n: 2500, d: 1000}
  error_vs_tau: {sizes: [{n: 400, d: 200}], runs: 30}
  error_vs_pi: {sizes: [{n: 400, d: 200}], mu: [1.75], pi: {count: 5}, runs: 100}
  dimension_effects: {d: 50, delta: [0.5, 2, 8, 32], runs: 16}
  separability: {d: 30, mu: {count: 3}}
  convergence: {n: [100, 200, 400, 800], runs: 60}
  ridgeless_limit: {n: 100, d: 200, runs: 12}
  logistic_logits: {d: 80, runs: 20}
  high_imbalance_tau: {d: 400, scarcity: {count: 51}, r: {count: 16}}
  high_imbalance_phases: {d: 300, b: {count: 19}, scarcity: {count: 9}}
  reliability: {n: 400, d: 200, test_rows: 10000, runs: 20}
  calibration_metrics: {d: 100, runs: 16}
  anisotropic: {n: 150, d: 100, spike: [1, 10], exponent: [0, 0.8], runs: 20}
  non_gaussian: {n: 400, d: 100, test_rows: 1000, runs: 20}
  unequal_covariances: {n: 150, d: 100, ratio: [0.5, 3], angle: [30, 90]}
  multiclass_gmm: {n: 2500, d: 600}
  loo_logits: {n: 600, d: 300}
  remedies: {n: 150, d: 200, runs: 16}
  class_shares: {n: 150, d: 200, shares: [0.05, 0.5], runs: 20}
  probe_layers: {rows: [100, 15], runs: 40}
  real_learning_curves: {fractions: [0.3, 0.6]}
  regularization_path: {penalty: {count: 5}}
