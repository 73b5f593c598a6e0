"""The claims about ifnb, put to a user's data."""

from common.judging import Judges
from forecasts.claims import real_learning_curves
from real_data.claims import real_error_vs_pi, real_error_vs_tau, real_reliability
from truncation.claims import real_logits

CLAIMS: Judges = {
    "logits": real_logits,
    "error_vs_tau": real_error_vs_tau,
    "error_vs_pi": real_error_vs_pi,
    "reliability": real_reliability,
    "learning_curves": real_learning_curves,
}
