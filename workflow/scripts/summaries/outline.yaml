# The article's sections, in the talk's order, and the statement that each figure puts to the test.
- title: Overfitting in high dimensions
  introduction: >-
    A training set has n rows of d features, and δ = n/d. A share π of the rows is the minority class.
    In the simulations, the two classes are Gaussian with white noise, around the means μ and −μ. A
    linear classifier gives each row a logit, whose sign is its decision. ρ is the cosine between the
    classifier's slope and μ, and β₀ is its intercept. The max-margin classifier keeps every training
    row as far from its boundary as it can, and that distance is the margin κ.
  statements:
    dimension_effects: With few rows for each feature, the slope misses the truth and training error is far below test error.
    ridgeless_limit: On separable data, logistic regression turns into the max-margin classifier as its penalty vanishes.

- title: Overfitting is truncation
  introduction: >-
    A fit uses its spare dimensions to push every training row that falls short out to the margin. New
    rows get no such help. The few minority rows must pull as hard as the many others, so they are
    pushed furthest.
  statements:
    gmm_logits: Training logits are test logits truncated at the margin.
    ifnb_logits: The same truncation appears in single-cell data, and the minority has the larger test error.
    pbmc_logits: Truncation appears again in a second set of cells.
    cifar_logits: Truncation appears in a neural network's features of images.
    imdb_logits: Truncation appears in a language model's features of texts.
    separability: A training set is separable if δ is below a threshold δ_c, and not otherwise.
    convergence: As n and d grow together, the fit and its training logits converge to their limits.
    prox: For logistic regression, a proximal map takes the place of truncation, and tends to it as overfitting grows.
    logistic_logits: On inseparable data, training logits are the proximal map of test logits.

- title: Rebalancing the margin
  introduction: >-
    The remedy gives the minority τ times the majority's margin. The balanced error is the mean of the
    two classes' test errors, and τ_opt is the ratio at which those are equal.
  statements:
    margin_geometry: The margin ratio moves the boundary and leaves its direction alone.
    error_vs_tau: The three errors meet at τ_opt, where the balanced error is least.
    error_vs_pi: As the minority grows rarer, plain max-margin loses it, and rebalancing keeps the errors equal.
    optimal_tau: The size of τ_opt grows about as 1/√π, and for a rare enough class it turns negative.
    real_rebalancing: The remedy works on real cells too, and a forecast from other cells says how much of it to apply.

- title: High imbalance
  introduction: Here the minority's share vanishes as a power of the dimension, while the signal grows as another.
  statements:
    high_imbalance_tau: At a moderate signal, only a band of margin ratios saves both classes.
    high_imbalance_phases: There are three phases, in which rebalancing is needless, crucial and useless.

- title: Confidence and calibration
  introduction: >-
    A classifier's confidence is the sigmoid of its logit. It is calibrated if, among the rows with any
    one confidence, that share is really of the minority.
  statements:
    reliability: Imbalance worsens the calibration of a rebalanced classifier, and restoring the prior repairs it.
    calibration_metrics: Less imbalance, more signal and more rows improve the confidence, within stated ranges.
    imdb_reliability: Imbalance worsens calibration on real texts too.

- title: Other noise, and more classes
  introduction: The talk leaves these cases open. The limits drawn here are conjectures, which the simulations check.
  statements:
    anisotropic: Truncation survives any covariance, and a spike in the noise hurts as far as it lies along μ.
    unequal_covariances: The limit extends to classes with covariances of their own.
    non_gaussian: The Gaussian limit holds for other noise if μ is spread over the features, but not if it lies on one.
    multiclass_gmm: Among three classes, training logits are truncated to a corner.
    multiclass_cifar: The same corner appears among three classes of images.

- title: From the training rows alone
  introduction: The talk's remedy needs the true μ. These figures go beyond it, to what can be done without.
  statements:
    loo_logits: Leave-one-out logits recover the distribution of test logits.
    remedies: Class weights and oversampling leave a max-margin fit unchanged, while moving its threshold helps.
    class_shares: A class's share of a new sample can be found from left-out logits, but not from training logits or by counting.
    probe_layers: The layer with the least left-out error was partly lucky, and leaving each row out of that choice corrects for it.
    real_learning_curves: A pilot sample forecasts the errors at other sizes, which its plain means and covariances do not.

- title: The lecture on over-confident predictions
  introduction: The lecture tells the same story in two dimensions, where it can be seen.
  statements:
    likelihood: Maximising a likelihood numerically gives the known answers.
    polynomial_boundaries: With more features, coefficients blow up and test error turns upwards.
    overconfidence: Larger weights make the same decisions with more extreme probabilities.
    regularization_path: An L1 penalty sets coefficients to zero, and a middle penalty predicts best.
    multiclass_boundaries: Logistic regression with a reference class is the same model as the softmax.

- title: The paper's statements, put to these data
  introduction: >-
    A training set has n rows of d features, and a share π of them is the minority class. A linear
    classifier gives each row a logit, whose sign is its decision. The max-margin classifier keeps every
    training row as far from its boundary as it can, and rebalancing gives the minority τ times the
    majority's margin. The balanced error is the mean of the two classes' test errors. The statements are
    about many features and few rows, and need not hold for every data set.
  statements:
    user_data/logits: Training logits are test logits truncated at the margin, and the minority has the larger test error.
    user_data/error_vs_tau: A wider margin lowers the minority's error, and a forecast from other rows says how wide.
    user_data/error_vs_pi: As the minority grows rarer, the error rises less with rebalancing than without.
    user_data/reliability: Imbalance worsens the calibration of a rebalanced classifier.
    user_data/learning_curves: A pilot sample forecasts the errors at other sizes.
