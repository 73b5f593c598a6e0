likelihood:
  title: Maximum likelihood, three ways
  caption: >-
    The Gaussian that best explains {{ balls }} simulated balls on a board of {{ pegs }} rows; the
    log-likelihood of a coin with {{ heads }} heads in {{ tosses }} tosses; and a linear and a logistic
    demand curve (unpenalised) for {{ customers }} simulated customers, whose choices are the ticks.
polynomial_boundaries:
  title: Overfitting with polynomial features
  caption: >-
    {% set training = ends("degree", quantity="training error") %}
    {% set test = ends("degree", quantity="test error") %}
    Logistic regression (λ = {{ l2 }}) on powers of each coordinate, for {{ n }} simulated noisy points;
    the lecture's own are not published. From degree {{ test.low }} to {{ test.high }}, training error goes
    from {{ training.at_low | percent }} to {{ training.at_high | percent }}, and test error from
    {{ test.at_low | percent }} to {{ test.at_high | percent }}; its least value is
    {{ rows(quantity="test error").value.min() | percent }}. Errors are means over {{ runs }} such data sets.
overconfidence:
  title: Large weights make over-confident predictions
  caption: >-
    {% set confidence = ends("x", quantity="confidence") %}{% set accuracy = ends("x", quantity="accuracy") %}
    Left: the weights {{ weight }} give the same decisions, and a larger one more extreme probabilities.
    Middle and right: logistic regression (λ = {{ l2 }}) on {{ runs }} simulated sets of {{ n }} points.
    From degree {{ accuracy.low }} to {{ accuracy.high }}, its confidence on new rows goes from
    {{ confidence.at_low | percent }} to {{ confidence.at_high | percent }}, and its accuracy from
    {{ accuracy.at_low | percent }} to {{ accuracy.at_high | percent }}.
regularization_path:
  title: L1 and L2 penalties
  caption: >-
    {% set loss = rows(quantity="validation loss").set_index("penalty").groupby("norm").value %}
    Degree-{{ degree }} logistic regression on {{ n }} simulated points, with the penalty λ‖w‖₁ or
    λ‖w‖²/2 added to the mean loss. L1 can set coefficients exactly to zero, and L2 only shrinks them.
    Averaged over {{ runs }} data sets, validation loss is least at λ = {{ loss.idxmin().L1 | rounded }} for
    L1 and at λ = {{ loss.idxmin().L2 | rounded }} for L2.
multiclass_boundaries:
  title: Logistic regression with several classes
  caption: >-
    {% set plane = rows(series="map") %}
    Unpenalised logistic regression on {{ n }} simulated points in {{ class_count }} classes. The lecture's
    likelihood has one class as the reference, and is maximised by SciPy. All over the plane, its
    probabilities are within {{ "%.6f" | format((plane.value - plane.library).abs().max() + 0.0000005) }} of
    those of scikit-learn's softmax.
