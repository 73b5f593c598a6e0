"""The numbers that stand in for evidence while a class has few rows. They fade as the rows grow.

benchmarks/constants.py fits those of one view, on 30 development tasks. The temperature between
views was chosen by hand on three sets of activations, where half or twice of it changes little.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hyperparameters:
    # The temperatures of the candidates' weights, and of the views'.
    within_family: float = 0.3
    between_families: float = 1.5
    between_views: float = 0.5
    # Handicaps, in log weight: for each tenfold weaker penalty, and for two of the families.
    weaker_penalty: float = 0.5
    discriminant: float = 0.5
    markers: float = 3.5
    # In a merit, a class's own variance counts for as much as its pair's at this many rows.
    pooling_rows: float = 10
    # In a threshold, the prior mean and deviation of log(a rare class's variance / a common one's).
    variance_ratio: float = 0.6
    variance_ratio_deviation: float = 0.6


HYPERPARAMETERS = Hyperparameters()
