# Full-size settings. README.md in this folder explains each key.
seed: 0
folder: .
shards: 1
offline: false
gpus: 0
too_small: {}

# Local files that stand in for a download or a network.
ifnb: null
cifar10: null
imdb: null
cifar10_features: null
imdb_features: null
imdb_layers: null

# Your own data, each with the options of `imblogit diagnose`:
#   datasets: {lung: {data: lung.h5ad, label: cell_type, groups: donor}}
datasets: {}

# The settings of the figures that are drawn for each of those.
dataset_figures:
  rows: 1500
  logits: {pi: 0.2, l2: 1e-8, splits: 20}
  rebalancing:
    largest: 500
    pi: [0.5, 0.35, 0.2, 0.1, 0.05, 0.025]
    pi_for_tau: 0.2
    tau: {first: 1, last: 64, count: 13}
    splits: 16
  reliability: {largest: 500, pi: [0.5, 0.25, 0.1, 0.05], l2: 1e-2, splits: 16}
  learning_curves: {largest: [400, 200], fractions: [0.125, 0.25, 0.5, 1], splits: 8}

# Figures to draw again under named sets of other settings:
#   sweep: {figures: [error_vs_tau], variants: {weak: {figures: {error_vs_tau: {mu: 1.5}}}}}
sweep: {figures: [], variants: {}}

downloads:
  ifnb:
    url: https://seurat.nygenome.org/src/contrib/ifnb.SeuratData_3.1.0.tar.gz
    size: 413266233
    sha256: null
  cifar10:
    url: https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz
    size: 170052171
    sha256: c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd
  imdb:
    url: https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz
    size: 84125825
    sha256: c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe

embed:
  cifar10: {model: microsoft/resnet-18, rows_per_class: 1000}
  imdb: {model: google-bert/bert-base-uncased, rows_per_class: 12500, tokens: 512}
  layers: {model: sentence-transformers/all-MiniLM-L6-v2, rows_per_class: 1500, tokens: 128}

figures:
  # truncation
  gmm_logits: {n: 10000, d: 4000, pi: 0.15, mu: 1.75}
  ifnb_logits: {classes: [CD4 Naive T, CD4 Memory T], genes: 2000, pi: 0.2, l2: 1e-8, splits: 40}
  pbmc_logits: {minority: CD8+ Cytotoxic T, l2: 1e-8, splits: 40}
  cifar_logits: {classes: [dog, deer], pi: 0.1, l2: 1e-8, splits: 40}
  imdb_logits: {classes: [negative, positive], pi: 0.02, l2: 1e-8, splits: 20}

  # dimension
  dimension_effects:
    {d: 100, pi: 0.15, mu: 1, delta: [0.25, 0.5, 1, 2, 4, 8, 16, 32, 64], l2: 1e-3, runs: 40}
  separability: {d: 60, pi: [0.5, 0.1], mu: {first: 0, last: 1.5, count: 7}, runs: 24}
  convergence: {n: [100, 200, 400, 800, 1600, 3200], delta: 2.5, pi: 0.15, mu: 1.75, runs: 40}

  # logistic
  prox: {gamma: [1, 5, 100, 10000]}
  ridgeless_limit:
    {n: 200, d: 400, pi: 0.1, mu: 2.5, l2: [1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-10], runs: 20}
  logistic_logits: {d: 200, pi: 0.15, mu: 1, delta: [10, 30], l2: 0, runs: 30}

  # rebalancing
  margin_geometry: {n: 60, pi: 0.15, mu: 2.5, tau: [1, 2]}
  error_vs_tau:
    sizes: [{n: 100, d: 200}, {n: 1000, d: 500}]
    mu: 2.5
    pi: [0.1, 0.15, 0.2]
    tau: {first: 1, last: 6, count: 10}
    runs: 100
  error_vs_pi:
    sizes: [{n: 100, d: 200}, {n: 1000, d: 500}]
    mu: [1.25, 1.5, 1.75]
    pi: {first: 0.01, last: 0.5, count: 10}
    runs: 100
  optimal_tau: {mu: 2.5, delta: 2, smallest_pi: 1e-6}

  # high_imbalance
  high_imbalance_tau:
    b: 0.3
    c: 0.1
    d: 2000
    C: 0.75
    scarcity: {first: 0, last: 1, count: 51}
    r: {first: 0, last: 0.75, count: 51}
    runs: 2
  high_imbalance_phases:
    b: {first: 0.12, last: 0.6, count: 25}
    c: 0.1
    d: 1500
    C: 0.5
    scarcity: {first: 0, last: 1, count: 21}
    runs: 1

  # calibration
  reliability: {n: 1000, d: 500, mu: 1, pi: [0.5, 0.25, 0.1, 0.05], test_rows: 50000, runs: 30}
  calibration_metrics:
    d: 200
    base: {pi: 0.2, mu: 1.5, delta: 1.5}
    pi: [0.03, 0.1, 0.2, 0.3, 0.4, 0.5]
    mu: [0.5, 1, 1.5, 2, 2.5, 3]
    delta: [0.5, 1, 1.5, 2, 3, 4]
    runs: 40
  imdb_reliability: {classes: [negative, positive], pi: [0.5, 0.25, 0.1, 0.05], l2: 1e-2}

  # covariance
  anisotropic:
    {n: 450, d: 300, pi: 0.2, mu: 2, spike: [1, 3, 10, 30], exponent: [0, 0.4, 0.8, 1.2], l2: 1e-2, runs: 24}
  non_gaussian: {n: 1250, d: 250, pi: 0.2, mu: 1.6, freedom: 5, test_rows: 3000, runs: 24}
  unequal_covariances:
    {n: 300, d: 200, pi: 0.2, mu: 1.75, ratio: [0.25, 0.5, 1, 2, 4], angle: [0, 20, 45, 70, 90], l2: 1e-2, runs: 30}

  # multiclass
  multiclass_gmm: {n: 25000, d: 6000, shares: [0.5, 0.3, 0.2], mu: 4, C: 1e8}
  multiclass_cifar: {classes: [automobile, bird, cat], counts: [500, 223, 100], C: 1e8, splits: 20}

  # remedies
  loo_logits: {n: 2000, d: 1000, pi: 0.15, mu: 1.75, splits: 30}
  remedies: {n: 300, d: 400, pi: 0.1, mu: 2, l2: 1e-4, runs: 40}

  # prevalence
  class_shares: {n: 300, d: 400, pi: 0.1, mu: 2, shares: [0.02, 0.1, 0.2, 0.35, 0.5], runs: 30}

  # probes
  probe_layers: {classes: [negative, positive], rows: [300, 20], runs: 100}

  # forecasts
  real_learning_curves: {minority: CD14+ Monocyte, largest: [160, 80], fractions: [0.25, 0.5, 1], runs: 8}

  # real_data
  real_rebalancing:
    largest: 500
    pi: [0.5, 0.35, 0.2, 0.1, 0.05, 0.025]
    pi_for_tau: 0.2
    tau: {first: 1, last: 64, count: 13}
    splits: 16

  # lecture
  likelihood: {balls: 2000, pegs: 16, heads: 78, tosses: 100, customers: 300}
  polynomial_boundaries: {n: 60, degree: [1, 2, 6, 20], l2: 1e-8, runs: 60}
  overconfidence: {n: 60, degree: [1, 2, 3, 4, 6, 10, 20], weight: [1, 2, 6], l2: 1e-8, runs: 30}
  regularization_path: {n: 60, degree: 20, penalty: {first: 1e-4, last: 1, count: 13}, runs: 60}
  multiclass_boundaries: {n: 400, class_count: 4}
