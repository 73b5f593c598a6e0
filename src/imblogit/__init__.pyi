from . import metrics as metrics
from . import theory as theory
from .core.errors import InputError as InputError
from .core.errors import NotSeparableError as NotSeparableError
from .estimators.leave_one_out import loo_logits as loo_logits
from .estimators.max_margin import MaxMarginClassifier as MaxMarginClassifier
from .estimators.rebalanced import RebalancedClassifier as RebalancedClassifier
