$schema: https://json-schema.org/draft/2020-12/schema
# A mapping takes exactly the keys under `properties`, unless it has `required` or
# `additionalProperties`; imblogit.workflow.config enforces that. A key with a `default` may be
# left out, so that a config from before that key still opens.
$defs:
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
  sizes: &sizes {<<: *list, items: {type: object, properties: {n: *count, d: *count}}}
  grid: &grid {type: object, properties: {first: *positive, last: *positive, count: *count}}
  exponents: &exponents
    {type: object, properties: {first: *exponent, last: *exponent, count: *count}}
  download: &download {type: object, properties: {url: *text, size: *count, sha256: *path}}
  mixture: &mixture {n: *count, d: *count, pi: *share, mu: *positive}

type: object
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
  datasets:
    type: object
    propertyNames: {pattern: '^[\w.-]+$'}
    additionalProperties:
      type: object
      required: [data]
      properties:
        data: *text
        label: *text
        labels: *text
        positive: *text
        groups: *text
        id_column: *text
        drop: {type: array, items: *text}
        keep: {type: array, items: *text}
        matrix: *text
        normalise: {type: boolean}
        top_features: {type: integer, minimum: 0}
        recall: *share
        false_positive_rate: *share
        test: *text
        test_labels: *text
  downloads: {type: object, properties: {ifnb: *download, cifar10: *download, imdb: *download}}
  embed:
    type: object
    properties:
      cifar10: {type: object, properties: {model: *text, rows_per_class: *count}}
      imdb:
        type: object
        properties: {model: *text, rows_per_class: *count, tokens: {<<: *count, maximum: 512}}
  figures:
    type: object
    properties:
      gmm_logits: {properties: *mixture}
      ifnb_logits: {properties: {classes: *pair, genes: *count, pi: *share, l2: *positive, splits: *splits}}
      pbmc_logits: {properties: {minority: *text, l2: *positive, splits: *splits}}
      error_vs_tau: {properties: {sizes: *sizes, mu: *positive, pi: *shares, tau: *grid, runs: *runs}}
      error_vs_pi:
        properties:
          sizes: *sizes
          mu: *positives
          pi: {type: object, properties: {first: *share, last: *share, count: *count}}
          runs: *runs
      margin_geometry: {properties: {n: *count, pi: *share, mu: *positive, tau: *positives}}
      dimension_effects:
        properties: {d: *count, pi: *share, mu: *positive, delta: *positives, l2: *positive, runs: *runs}
      separability:
        properties:
          d: *count
          pi: *shares
          mu: {type: object, properties: {first: *nonnegative, last: {<<: *positive, maximum: 3}, count: *count}}
          runs: *runs
      convergence: {properties: {n: *counts, delta: *positive, pi: *share, mu: *positive, runs: *runs}}
      prox: {properties: {gamma: *positives}}
      ridgeless_limit: {properties: {<<: *mixture, l2: {<<: *positives, minItems: 2}, runs: *runs}}
      optimal_tau: {properties: {mu: *positive, delta: *positive, smallest_pi: {<<: *share, maximum: 0.001}}}
      logistic_logits:
        properties: {d: *count, pi: *share, mu: *positive, delta: *positives, l2: *nonnegative, runs: *runs}
      high_imbalance_tau:
        properties:
          {b: *exponent, c: *exponent, d: *count, C: *positive, scarcity: *exponents, r: *exponents, runs: *runs}
      high_imbalance_phases:
        properties: {b: *exponents, c: *exponent, d: *count, C: *positive, scarcity: *exponents, runs: *runs}
      reliability: {properties: {<<: *mixture, pi: *shares, test_rows: *count, runs: *runs}}
      calibration_metrics:
        properties:
          d: *count
          base: {type: object, properties: {pi: *share, mu: *positive, delta: *positive}}
          pi: *shares
          mu: *positives
          delta: *positives
          runs: *runs
      anisotropic:
        properties:
          {<<: *mixture, spike: *positives, exponent: {<<: *list, items: *nonnegative}, l2: *positive, runs: *runs}
      non_gaussian:
        properties: {<<: *mixture, freedom: {type: integer, minimum: 3}, test_rows: *count, runs: *runs}
      multiclass_gmm:
        properties: {n: *count, d: *count, shares: {<<: *triple, items: *share}, mu: *positive, C: *positive}
      loo_logits: {properties: {<<: *mixture, splits: *splits}}
      remedies: {properties: {<<: *mixture, l2: *positive, runs: *runs}}
      cifar_logits: {properties: {classes: *pair, pi: *share, l2: *positive, splits: *splits}}
      multiclass_cifar:
        properties:
          classes: {<<: *triple, uniqueItems: true, items: *text}
          counts: {<<: *triple, items: *count}
          C: *positive
          splits: *splits
      imdb_logits: {properties: {classes: *pair, pi: *share, l2: *positive, splits: *splits}}
      imdb_reliability: {properties: {classes: *pair, pi: *shares, l2: *positive}}
      likelihood:
        properties: {balls: *count, pegs: *count, heads: *runs, tosses: *count, customers: *count}
      polynomial_boundaries: {properties: {n: *count, degree: *degrees, l2: *positive, runs: *runs}}
      overconfidence:
        properties: {n: *count, degree: *degrees, weight: *positives, l2: *positive, runs: *runs}
      regularization_path:
        properties:
          n: *count
          degree: *count
          # A middle penalty needs one on either side.
          penalty: {type: object, properties: {first: *positive, last: *positive, count: {<<: *count, minimum: 3}}}
          runs: *runs
      multiclass_boundaries: {properties: {n: *count, class_count: {<<: *count, maximum: 6}}}
