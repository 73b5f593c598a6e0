# The catalogue. `steps: TOPIC.FUNCTION` names a function in each of imblogit's experiments (unless
# the figure is theory alone), tables, plots and claims; a key with a stage's name overrides it
# there. A caption is a Jinja template over the figure's settings and the facts that its steps
# found. `mem_mb` and `runtime` (minutes) are its fit's; `sharded` splits its runs over jobs.

gmm_logits:
  part: Core
  title: Training logits are test logits truncated at the margin
  steps: mixture_logits.gmm_logits
  data: [mixture]
  mem_mb: 1500
  caption: >-
    {{ source }}; n = {{ n }}, d = {{ d }}, π = {{ pi }}. Max-margin training logits (filled) follow
    the limiting test density (dashed) beyond the margin, and the rest of each class is piled on it.
    The fit has ρ = {{ fit.rho }}, β₀ = {{ fit.beta0 }} and κ = {{ fit.kappa }}; the limit has
    {{ limit.rho }}, {{ limit.beta0 }} and {{ limit.kappa }}.
ifnb_logits:
  part: Core
  title: Truncation on stimulated T cells (ifnb)
  steps: real_logits.real_logits
  data: [ifnb]
  caption: &real_logits >-
    {{ source }}. {{ classes[0] }} ({{ counts[0] }} training rows) against {{ classes[1] }}
    ({{ counts[1] }}); n = {{ n }}, d = {{ d }}, π = {{ pi }}, and {{ test_rows }} test rows.
    Logistic regression with the penalty λ = {{ l2 }}{% if separable %}, beside its max-margin limit.
    Test logits (outlines) cross the margin, and training logits (filled) pile up on it, in the
    shares written there{% else %}; the rows are not separable, so there is no margin{% endif %}.
    Test error is {{ errors.minority | percent }} in the minority, {{ errors.majority | percent }} in
    the majority and {{ errors.total | percent }} over all test rows. The claims use {{ splits }} such splits.
    {% if "resnet" in source %}The paper's ResNet was trained on CIFAR-10; microsoft/resnet-18 was
    trained on ImageNet.{% endif %}
pbmc_logits:
  part: Core
  title: Truncation on a rare T-cell type (PBMC)
  steps: real_logits.real_logits
  data: [pbmc]
  caption: *real_logits
error_vs_tau:
  part: Core
  title: The three errors against the margin ratio
  steps: sweeps.error_vs_tau
  caption: >-
    Simulated mixture with ‖μ‖ = {{ mu }} and π = {{ pi }}, at
    {% for size in sizes %}n = {{ size.n }}, d = {{ size.d }}{{ " and at " if not loop.last else "" }}{% endfor %};
    {{ runs }} runs. A wider margin for the minority trades its error against the majority's. The
    three errors meet at τ_opt, where the balanced error is least.
error_vs_pi:
  part: Core
  title: The three errors against imbalance, plain and rebalanced
  steps: sweeps.error_vs_pi
  sharded: true
  caption: >-
    Simulated mixture with ‖μ‖ = {{ mu }} and π from {{ pi.first }} to {{ pi.last }}, at
    {% for size in sizes %}n = {{ size.n }}, d = {{ size.d }}{{ " and at " if not loop.last else "" }}{% endfor %};
    {{ runs }} runs, each drawn at its actual share ⌈nπ⌉/n. Plain max-margin loses the minority as π
    falls. Rebalanced applies the limit's τ_opt to each fit, which needs the true μ; its three
    limits coincide.

margin_geometry:
  part: &talk The rest of the talk
  title: What the margin ratio does, in two dimensions
  steps: geometry.margin_geometry
  caption: >-
    A simulated, separable sample with n = {{ n }}, d = 2, π = {{ pi }} and ‖μ‖ = {{ mu }}, fitted
    at τ = {{ tau }}. The slope and the two margins stay where they are; only the boundary moves.
dimension_effects:
  part: *talk
  title: From high to low dimension
  steps: dimension.dimension_effects
  caption: >-
    Logistic regression (λ = {{ l2 }}) on the simulated mixture with d = {{ d }}, π = {{ pi }} and
    ‖μ‖ = {{ mu }}; {{ runs }} runs. As rows outnumber features, the slope turns towards μ and training
    error meets test error. The data are separable left of δ_c = {{ threshold }}.
separability:
  part: *talk
  title: When the training set is separable
  steps: dimension.separability
  sharded: true
  caption: >-
    Simulated mixtures with d = {{ d }} and π = {{ pi }}; {{ runs }} growing samples for each ‖μ‖,
    each decided exactly. Samples are separable below the curve δ_c and not above it.
convergence:
  part: *talk
  title: Convergence to the limit
  steps: dimension.convergence
  caption: >-
    Max-margin on the simulated mixture with δ = {{ delta }}, π = {{ pi }} and ‖μ‖ = {{ mu }};
    {{ runs }} runs. The training logits (in Wasserstein distance, class by class) and the parameters
    approach their limits at about the rate 1/√n.
prox:
  part: *talk
  title: The proximal map of the logistic loss
  steps: logistic.prox
  caption: >-
    Training moves a row's margin from x to prox(x), here at the strengths γ = {{ gamma }}. On the
    scale log γ the map tends to max(x, 1), which is truncation; two far larger strengths show how
    slowly.
ridgeless_limit:
  part: *talk
  title: Logistic regression tends to max-margin
  steps: logistic.ridgeless_limit
  caption: >-
    Separable simulated mixture with n = {{ n }}, d = {{ d }}, π = {{ pi }} and ‖μ‖ = {{ mu }};
    {{ runs }} runs. The angle between the two slopes falls to 0 with the penalty, but only about as
    1/log(1/λ).
optimal_tau:
  part: *talk
  title: The best margin ratio, and its pole
  steps: sweeps.optimal_tau
  caption: >-
    The limit at ‖μ‖ = {{ mu }} and δ = {{ delta }}. The size of τ_opt grows as 1/√π up to a
    logarithm.{% if pole %} Below π = {{ pole }} it is negative: the best boundary lies among the
    majority's training rows, where no ratio of margins can put it.{% endif %} Shifting the intercept
    always works.
logistic_logits:
  part: *talk
  title: Logits of logistic regression on inseparable data
  steps: logistic.logistic_logits
  caption: >-
    Logistic regression (λ = {{ l2 }}) on the simulated mixture with d = {{ d }}, π = {{ pi }} and
    ‖μ‖ = {{ mu }}, at δ = {{ delta }}; {{ runs }} runs pooled. Test logits are Gaussian. Training
    logits are their image under the proximal map, which pushes the wrong side's tail back.
high_imbalance_tau:
  part: *talk
  title: Which margin ratios save a vanishing minority
  steps: imbalance.high_imbalance_tau
  sharded: true
  caption: >-
    Max-margin on the simulated mixture with d = {{ d }}, n = {{ n }}, π = d⁻ᵃ and
    ‖μ‖ = {{ C }}·d^(b/2), at b = {{ b }} and c = {{ c }}; {{ runs }} runs. Simulation (top) matches
    the proportional limit at the same size (bottom). The theorem's region is outlined; at this d its
    edges are still blurred.
high_imbalance_phases:
  part: *talk
  title: The three phases of high imbalance
  steps: imbalance.high_imbalance_phases
  runtime: 20
  caption: >-
    Max-margin on the simulated mixture with d = {{ d }}, n = {{ n }}, π = d⁻ᵃ and
    ‖μ‖ = {{ C }}·d^(b/2), at c = {{ c }}; runs in each cell: {{ runs }}. As d grows, the minority is
    lost above a − c = b at τ = 1, and above a − c = 2b with the limit's τ_opt, which needs the true μ.
    At this d both edges are still blurred.
reliability:
  part: *talk
  title: Imbalance worsens calibration, and the repair
  steps: calibration.reliability
  caption: >-
    Max-margin on the simulated mixture with n = {{ n }}, d = {{ d }} and ‖μ‖ = {{ mu }}, rebalanced
    to β₀ = 0 with the true μ; {{ runs }} runs of {{ test_rows }} test rows. The sigmoid of the logit
    overstates the minority, the more so the rarer it is. Restoring the slope and the prior that the
    theory gives repairs it. CE is the calibration error.
calibration_metrics:
  part: *talk
  title: Calibration against imbalance, signal and sample size
  steps: calibration.calibration_metrics
  caption: >-
    Max-margin on the simulated mixture with d = {{ d }}, rebalanced to β₀ = 0 with the true μ;
    {{ runs }} runs. Each column varies one of π = {{ base.pi }}, ‖μ‖ = {{ base.mu }} and
    δ = {{ base.delta }}. Less imbalance, more signal and more rows all help here; the claims give
    the ranges in which they always do.
anisotropic:
  part: *talk
  title: Spiked and power-law noise
  steps: beyond.anisotropic
  caption: >-
    Simulated mixtures with n = {{ n }}, d = {{ d }}, π = {{ pi }} and ‖μ‖ = {{ mu }}; {{ runs }} runs
    of max-margin and of logistic regression (λ = {{ l2 }}). Lines are the conjectured limit for a
    general covariance. A spike hurts as far as it lies along μ, and truncation (bottom) survives.
non_gaussian:
  part: *talk
  title: Noise that is not Gaussian
  steps: beyond.non_gaussian
  caption: >-
    Max-margin on simulated mixtures with n = {{ n }}, d = {{ d }}, π = {{ pi }} and ‖μ‖ = {{ mu }},
    with noise of variance 1 (Student's t has {{ freedom }} degrees of freedom); {{ runs }} runs. With μ
    spread over all features the Gaussian limit holds. With μ on one, that feature's own noise shows
    through.
multiclass_gmm:
  part: *talk
  title: Truncation among three classes
  steps: multiclass.joint_logits
  experiments: multiclass.multiclass_gmm
  mem_mb: 2000
  runtime: 20
  caption: &joint_logits >-
    {{ source }}, with {{ counts }} training rows of {{ classes }}; n = {{ n }}, d = {{ d }}. Softmax
    regression with C = {{ C }}{% if mu is defined %}, on random means of length {{ mu }}{% else %}, on
    whitened features{% endif %}. Each panel shows how far a class's own logit leads the other two.
    Test rows fill an ellipse; training rows are pushed into a corner.
    {% if "resnet" in source %}The paper's ResNet was trained on CIFAR-10; microsoft/resnet-18 was
    trained on ImageNet.{% endif %}

loo_logits:
  part: &alone From training data alone
  title: Leave-one-out logits recover the test distribution
  steps: own_data.loo_logits
  data: [pbmc]
  caption: >-
    Max-margin on the simulated mixture (n = {{ n }}, d = {{ d }}, π = {{ pi }}, ‖μ‖ = {{ mu }}) and on
    {{ cells.source }} ({{ cells.classes[1] }} against the rest; n = {{ cells.n }}, d = {{ cells.d }},
    π = {{ cells.pi }}). Leave-one-out logits (dotted) come from the training rows alone, yet follow
    the test logits (solid).
remedies:
  part: *alone
  title: Remedies for imbalance, compared
  steps: own_data.remedies
  sharded: true
  data: [pbmc]
  caption: >-
    {{ runs }} simulated mixtures (n = {{ n }}, d = {{ d }}, π = {{ pi }}, ‖μ‖ = {{ mu }}) and as many
    half splits of {{ cells.source }} ({{ cells.classes[1] }} against the rest; n = {{ cells.n }},
    d = {{ cells.d }}, π = {{ cells.pi }}). Lower is better. The remedies are applied to max-margin,
    whose confidence is the sigmoid of its logit; mixup needs soft labels and uses logistic regression
    (λ = {{ l2 }}). Class weights, oversampling and SMOTE change nothing at all.

cifar_logits:
  part: &embedded Images and text
  title: Truncation on ResNet-18 features of CIFAR-10
  target: embeddings
  corpus: cifar10
  steps: real_logits.real_logits
  data: [cifar_logits]
  caption: *real_logits
multiclass_cifar:
  part: *embedded
  title: Truncation among three CIFAR-10 classes
  target: embeddings
  corpus: cifar10
  steps: multiclass.joint_logits
  experiments: multiclass.multiclass_real
  data: [multiclass_cifar]
  caption: *joint_logits
imdb_logits:
  part: *embedded
  title: Truncation on BERT features of IMDb reviews
  target: embeddings
  corpus: imdb
  steps: real_logits.real_logits
  data: [imdb_logits]
  caption: *real_logits
imdb_reliability:
  part: *embedded
  title: Imbalance worsens calibration on IMDb reviews
  target: embeddings
  corpus: imdb
  steps: calibration.real_reliability
  experiments: real_reliability.real_reliability
  data: [imdb_reliability]
  caption: >-
    {{ source }}; d = {{ d }}. {{ counts[0] }} {{ classes[0] }} training rows, with {{ classes[1] }}
    rows cut to each share π in training and test alike. Logistic regression with balanced class
    weights and the penalty λ = {{ l2 }}. Once the class is rare, its confidence is overstated.
    CE is the calibration error.

likelihood:
  part: &lecture The lecture
  title: Maximum likelihood, three ways
  steps: likelihood.likelihood
  caption: >-
    The Gaussian that best explains {{ balls }} simulated balls on a board of {{ pegs }} rows; the
    log-likelihood of a coin with {{ heads }} heads in {{ tosses }} tosses; and a linear and a logistic
    demand curve (unpenalised) for {{ customers }} simulated customers, whose choices are the ticks.
polynomial_boundaries:
  part: *lecture
  title: Overfitting with polynomial features
  steps: polynomials.polynomial_boundaries
  caption: >-
    Logistic regression (λ = {{ l2 }}) on powers of each coordinate, for {{ n }} simulated noisy points;
    the lecture's own are not published. With degree the boundary contorts, the coefficients blow up,
    and test error turns upwards. Errors are means over {{ runs }} such data sets.
overconfidence:
  part: *lecture
  title: Large weights make over-confident predictions
  steps: polynomials.overconfidence
  caption: >-
    Left: the weights {{ weight }} give the same decisions with ever more extreme probabilities.
    Middle and right: logistic regression (λ = {{ l2 }}) on {{ runs }} simulated sets of {{ n }} points
    grows more confident with degree as it grows less accurate, and its probabilities move away from
    the true ones.
regularization_path:
  part: *lecture
  title: L1 and L2 penalties
  steps: polynomials.regularization_path
  caption: >-
    Degree-{{ degree }} logistic regression on {{ n }} simulated points, with the penalty λ‖w‖₁ or
    λ‖w‖²/2 added to the mean loss. L1 sets coefficients exactly to zero, and L2 only shrinks them. A
    middle penalty has the least validation loss, here averaged over {{ runs }} data sets.
multiclass_boundaries:
  part: *lecture
  title: Logistic regression with several classes
  steps: likelihood.multiclass_boundaries
  caption: >-
    Unpenalised logistic regression on {{ n }} simulated points in {{ class_count }} overlapping
    classes. The lecture's likelihood, with one class as the reference and maximised by SciPy, gives
    the probabilities of scikit-learn's softmax all over the plane.
