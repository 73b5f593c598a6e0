$schema: https://json-schema.org/draft/2020-12/schema
# A key with a `default` may be left out, so that a config from before that key still opens.
$defs:
  closed: &closed {type: object, additionalProperties: false}
  count: &count {type: integer, minimum: 2}
  runs: &runs {type: integer, minimum: 1}
  splits: &splits {<<: *runs, default: 20}
  share: &share {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  positive: &positive {type: number, exclusiveMinimum: 0, maximum: 1.0e+300}
  nonnegative: &nonnegative {type: number, minimum: 0, maximum: 1000}
  exponent: &exponent {type: number, minimum: 0, maximum: 1}
  text: &text {type: string, minLength: 1}
  path: &path {type: [string, "null"]}
  list: &list {type: array, minItems: 1, uniqueItems: true}
  counts: &counts {<<: *list, minItems: 2, items: *count}
  shares: &shares {<<: *list, items: *share}
  positives: &positives {<<: *list, items: *positive}
  degrees: &degrees {<<: *list, minItems: 3, items: *runs}
  pair: &pair {<<: *list, minItems: 2, maxItems: 2, items: *text}
  triple: &triple {type: array, minItems: 3, maxItems: 3}
  range: &range {<<: *closed, required: [first, last, count]}
  sizes: &sizes {<<: *list, items: {<<: *closed, required: [n, d], properties: {n: *count, d: *count}}}
  grid: &grid {<<: *range, properties: {first: *positive, last: *positive, count: *count}}
  exponents: &exponents
    {<<: *range, properties: {first: *exponent, last: *exponent, count: *count}}
  download: &download {<<: *closed, properties: {url: *text, size: *count, sha256: *path}}
  name: &name {pattern: '^[\w.-]*\w[\w.-]*$'}
  learning_curves: &learning_curves
    largest: {type: array, minItems: 2, maxItems: 2, items: *count}
    fractions: {<<: *list, items: {<<: *positive, maximum: 1}}
  minority_share: &minority_share {<<: *share, maximum: 0.5}
  minority_shares: &minority_shares {<<: *list, items: *minority_share}
  rebalancing: &rebalancing
    <<: *closed
    properties: {largest: *count, pi: *minority_shares, pi_for_tau: *minority_share, tau: *grid, splits: *count}
  mixture: &mixture {n: *count, d: *count, pi: *share, mu: *positive}

<<: *closed
required:
  [seed, folder, shards, offline, ifnb, cifar10, imdb, cifar10_features, imdb_features, datasets,
   downloads, embed, figures]
properties:
  seed: {type: integer}
  folder: *text
  shards: *runs
  offline: {type: boolean}
  gpus: {type: integer, minimum: 0, maximum: 1, default: 0}
  too_small: {type: object, additionalProperties: {type: array, items: *text}, default: {}}
  ifnb: *path
  cifar10: *path
  imdb: *path
  cifar10_features: *path
  imdb_features: *path
  imdb_layers: {<<: *path, default: null}
  datasets:
    type: object
    propertyNames: *name
    additionalProperties:
      <<: *closed
      required: [data]
      properties:
        data: *text
        label: *text
        labels: *text
        positive: *text
        groups: {anyOf: [*text, {const: false}]}
        id_column: *text
        drop: {type: array, items: *text}
        keep: {type: array, items: *text}
        matrix: &matrices {anyOf: [*text, {type: array, items: *text, minItems: 1}]}
        transforms: {type: boolean}
        normalise: {type: boolean}
        top_features: {type: integer, minimum: 0}
        recall: *share
        false_positive_rate: *share
        test: *text
        test_label: *text
        test_labels: *text
        test_matrix: *matrices
        ignore: {type: array, items: *text}
        objective: {type: string, enum: [balanced, f1, accuracy]}
        header: {type: boolean}
        labels_header: {type: boolean}
        transpose: {type: boolean}
  downloads: {<<: *closed, properties: {ifnb: *download, cifar10: *download, imdb: *download}}
  embed:
    <<: *closed
    properties:
      cifar10: {<<: *closed, properties: {model: *text, rows_per_class: *count}}
      imdb: &language_model
        <<: *closed
        properties: {model: *text, rows_per_class: *count, tokens: {<<: *count, maximum: 512}}
      layers:
        <<: *language_model
        default: {model: sentence-transformers/all-MiniLM-L6-v2, rows_per_class: 1500, tokens: 128}
  figures:
    <<: *closed
    properties:
      gmm_logits: {<<: *closed, properties: *mixture}
      ifnb_logits: {<<: *closed, properties: {classes: *pair, genes: *count, pi: *share, l2: *positive, splits: *splits}}
      pbmc_logits: {<<: *closed, properties: {minority: *text, l2: *positive, splits: *splits}}
      error_vs_tau: {<<: *closed, properties: {sizes: *sizes, mu: *positive, pi: *shares, tau: *grid, runs: *runs}}
      error_vs_pi:
        <<: *closed
        properties:
          sizes: *sizes
          mu: *positives
          pi: {<<: *range, properties: {first: *share, last: *share, count: *count}}
          runs: *runs
      margin_geometry: {<<: *closed, properties: {n: *count, pi: *share, mu: *positive, tau: *positives}}
      dimension_effects:
        <<: *closed
        properties: {d: *count, pi: *share, mu: *positive, delta: *positives, l2: *positive, runs: *runs}
      separability:
        <<: *closed
        properties:
          d: *count
          pi: *shares
          mu: {<<: *range, properties: {first: *nonnegative, last: {<<: *positive, maximum: 3}, count: *count}}
          runs: *runs
      convergence: {<<: *closed, properties: {n: *counts, delta: *positive, pi: *share, mu: *positive, runs: *runs}}
      prox: {<<: *closed, properties: {gamma: *positives}}
      ridgeless_limit: {<<: *closed, properties: {<<: *mixture, l2: {<<: *positives, minItems: 2}, runs: *runs}}
      optimal_tau: {<<: *closed, properties: {mu: *positive, delta: *positive, smallest_pi: {<<: *share, maximum: 0.001}}}
      logistic_logits:
        <<: *closed
        properties: {d: *count, pi: *share, mu: *positive, delta: *positives, l2: *nonnegative, runs: *runs}
      high_imbalance_tau:
        <<: *closed
        properties:
          {b: *exponent, c: *exponent, d: *count, C: *positive, scarcity: *exponents, r: *exponents, runs: *runs}
      high_imbalance_phases:
        <<: *closed
        properties: {b: *exponents, c: *exponent, d: *count, C: *positive, scarcity: *exponents, runs: *runs}
      reliability: {<<: *closed, properties: {<<: *mixture, pi: *shares, test_rows: *count, runs: *runs}}
      calibration_metrics:
        <<: *closed
        properties:
          d: *count
          base: {<<: *closed, properties: {pi: *share, mu: *positive, delta: *positive}}
          pi: *shares
          mu: *positives
          delta: *positives
          runs: *runs
      anisotropic:
        <<: *closed
        properties:
          {<<: *mixture, spike: *positives, exponent: {<<: *list, items: *nonnegative}, l2: *positive, runs: *runs}
      non_gaussian:
        <<: *closed
        properties: {<<: *mixture, freedom: {type: integer, minimum: 3}, test_rows: *count, runs: *runs}
      unequal_covariances:
        <<: *closed
        properties:
          {<<: *mixture, ratio: *positives, angle: {<<: *list, items: *nonnegative}, l2: *positive, runs: *runs}
        default:
          {n: 300, d: 200, pi: 0.2, mu: 1.75, ratio: [0.25, 0.5, 1, 2, 4], angle: [0, 20, 45, 70, 90], l2: 0.01, runs: 30}
      real_learning_curves:
        <<: *closed
        properties: {<<: *learning_curves, minority: *text, runs: *runs}
        default: {minority: CD14+ Monocyte, largest: [160, 80], fractions: [0.25, 0.5, 1], runs: 8}
      real_rebalancing:
        <<: *rebalancing
        default: &rebalancing_default
          largest: 500
          pi: [0.5, 0.35, 0.2, 0.1, 0.05, 0.025]
          pi_for_tau: 0.2
          tau: {first: 1, last: 64, count: 13}
          splits: 16
      multiclass_gmm:
        <<: *closed
        properties: {n: *count, d: *count, shares: {<<: *triple, items: *share}, mu: *positive, C: *positive}
      loo_logits: {<<: *closed, properties: {<<: *mixture, splits: *splits}}
      remedies: {<<: *closed, properties: {<<: *mixture, l2: *positive, runs: *runs}}
      class_shares:
        <<: *closed
        properties: {<<: *mixture, shares: *shares, runs: *runs}
        default: {n: 300, d: 400, pi: 0.1, mu: 2, shares: [0.02, 0.1, 0.2, 0.35, 0.5], runs: 30}
      cifar_logits: {<<: *closed, properties: {classes: *pair, pi: *share, l2: *positive, splits: *splits}}
      multiclass_cifar:
        <<: *closed
        properties:
          classes: {<<: *triple, uniqueItems: true, items: *text}
          counts: {<<: *triple, items: *count}
          C: *positive
          splits: *splits
      probe_layers:
        <<: *closed
        properties: {classes: *pair, rows: {type: array, minItems: 2, maxItems: 2, items: *count}, runs: *runs}
        default: {classes: [negative, positive], rows: [300, 20], runs: 100}
      imdb_logits: {<<: *closed, properties: {classes: *pair, pi: *share, l2: *positive, splits: *splits}}
      imdb_reliability: {<<: *closed, properties: {classes: *pair, pi: *shares, l2: *positive}}
      likelihood:
        <<: *closed
        properties: {balls: *count, pegs: *count, heads: *runs, tosses: *count, customers: *count}
      polynomial_boundaries: {<<: *closed, properties: {n: *count, degree: *degrees, l2: *positive, runs: *runs}}
      overconfidence:
        <<: *closed
        properties: {n: *count, degree: *degrees, weight: *positives, l2: *positive, runs: *runs}
      regularization_path:
        <<: *closed
        properties:
          n: *count
          degree: *count
          # A middle penalty needs one on either side.
          penalty: {<<: *range, properties: {first: *positive, last: *positive, count: {<<: *count, minimum: 3}}}
          runs: *runs
      multiclass_boundaries: {<<: *closed, properties: {n: *count, class_count: {<<: *count, maximum: 6}}}
  dataset_figures:
    <<: *closed
    properties:
      rows: *count
      logits: {<<: *closed, properties: {pi: *minority_share, l2: *positive, splits: *splits}}
      rebalancing: *rebalancing
      reliability:
        {<<: *closed, properties: {largest: *count, pi: *minority_shares, l2: *positive, splits: *count}}
      learning_curves: {<<: *closed, properties: {<<: *learning_curves, splits: *count}}
    default:
      rows: 1500
      logits: {pi: 0.2, l2: 1.0e-8, splits: 20}
      rebalancing: *rebalancing_default
      reliability: {largest: 500, pi: [0.5, 0.25, 0.1, 0.05], l2: 0.01, splits: 16}
      learning_curves: {largest: [400, 200], fractions: [0.125, 0.25, 0.5, 1], splits: 8}
  sweep:
    <<: *closed
    properties:
      figures: {type: array, uniqueItems: true, items: *text}
      # Each variant is checked as a whole config.
      variants: {type: object, propertyNames: *name, additionalProperties: {type: object}}
    default: {figures: [], variants: {}}
