likelihood:
  title: Maximum likelihood, three ways
  caption: >-
    The Gaussian that best explains {{ balls }} simulated balls on a board of {{ pegs }} rows; the
    log-likelihood of a coin with {{ heads }} heads in {{ tosses }} tosses; and a linear and a logistic
    demand curve (unpenalised) for {{ customers }} simulated customers, whose choices are the ticks.
polynomial_boundaries:
  title: Overfitting with polynomial features
  caption: >-
    Logistic regression (λ = {{ l2 }}) on powers of each coordinate, for {{ n }} simulated noisy points;
    the lecture's own are not published. With degree the boundary contorts, the coefficients blow up,
    and test error turns upwards. Errors are means over {{ runs }} such data sets.
overconfidence:
  title: Large weights make over-confident predictions
  caption: >-
    Left: the weights {{ weight }} give the same decisions with ever more extreme probabilities.
    Middle and right: logistic regression (λ = {{ l2 }}) on {{ runs }} simulated sets of {{ n }} points
    grows more confident with degree as it grows less accurate, and its probabilities move away from
    the true ones.
regularization_path:
  title: L1 and L2 penalties
  caption: >-
    Degree-{{ degree }} logistic regression on {{ n }} simulated points, with the penalty λ‖w‖₁ or
    λ‖w‖²/2 added to the mean loss. L1 sets coefficients exactly to zero, and L2 only shrinks them. A
    middle penalty has the least validation loss, here averaged over {{ runs }} data sets.
multiclass_boundaries:
  title: Logistic regression with several classes
  caption: >-
    Unpenalised logistic regression on {{ n }} simulated points in {{ class_count }} overlapping
    classes. The lecture's likelihood, with one class as the reference and maximised by SciPy, gives
    the probabilities of scikit-learn's softmax all over the plane.
