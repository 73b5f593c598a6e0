"""How much shallower a sample's cells are than the training cells of the same classes.

Depth is measured by the genes that a cell has, which no normalisation changes. At level t, a cell
has DETECTEDᵗ times those that its class had in training.
"""

import numpy as np

from imblogit.annotation.mixture.laws import LawsByDepth
from imblogit.annotation.mixture.neighbours import SIZE
from imblogit.annotation.mixture.pool import Pool
from imblogit.annotation.thinning import DETECTED
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import nonzero_counts

# Levels are rounded to this, which is 6% of the genes, so that like samples share their laws.
_STEP = 1 / 8
# Calls and the limit for debris depend on the level, and settle within this many rounds.
_ROUNDS = 4
# A sample counts as shallower only by what exceeds this many standard errors.
_CHANCE = 3


def depth_level(X: Matrix, laws: LawsByDepth) -> float:
    """Rows below `fewest_genes` are debris, and have no say."""
    thinned = laws.record.thinned
    last = len(thinned.means)
    usual = thinned.detected @ laws.present
    genes = nonzero_counts(X)
    level = 0.0
    for _ in range(_ROUNDS if last else 0):
        are_cells = genes >= fewest_genes(laws, level)
        if not are_cells.any():
            level = min(level + 1, last)
            continue
        linear = laws.at(level).linear
        calls = linear.likeliest(linear.logits(X[are_cells]))
        level = min(_level(genes[are_cells] / np.maximum(usual[calls], 1)), last)
    return level


def fewest_genes(laws: LawsByDepth, level: float) -> float:
    """A cell with fewer of the present genes is debris."""
    # A count of fewer genes strays further from its mean.
    slack = laws.present.mean() ** 0.25
    return slack * DETECTED**level * (laws.record.novelty.fewest_nonzero @ laws.present)


def handicaps(pool: Pool, unadapted: Array) -> Array:
    """What to take from each class's logit, so that a class that is absent gains no ground.

    With fewer counts or genes, the boundaries move in favour of the classes that would be missed.
    If such a class wins few neighbourhoods, that could only cost the others. `unadapted` are the
    pool's logits before the move.
    """
    before = unadapted - unadapted.mean(axis=1, keepdims=True)
    after = pool.logits - pool.logits.mean(axis=1, keepdims=True)
    centred = before - before.mean(axis=0)
    gain = np.vdot(centred, after) / max(np.vdot(centred, centred), 1e-300)
    moves = after.mean(axis=0) - gain * before.mean(axis=0)
    # A pool of a neighbourhood or two has no room for most classes to win one.
    may_be_present = np.maximum(pool.presence, np.exp(-len(after) / (2 * SIZE)))
    gained = np.max(may_be_present * (moves[:, None] - moves), axis=1)
    return (1 - may_be_present) * gained


def _level(ratios: Array) -> float:
    """From each cell's genes over its class's."""
    shortfall = 1 - ratios.mean()
    # One cell shows no spread, so a cell with no genes is counted too.
    error = np.std(np.append(ratios, 0), ddof=1) / np.sqrt(len(ratios))
    if shortfall <= _CHANCE * error:
        return 0.0
    # Nothing within chance, and nearly all of what is far beyond it.
    shortfall *= 1 - (_CHANCE * error / shortfall) ** 2
    return float(_STEP * np.round(np.log(1 - shortfall) / np.log(DETECTED) / _STEP))
