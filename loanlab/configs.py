"""All that a project's settings.py imports. These names stay, whatever moves behind them."""

from loanlab.core import columns, signs
from loanlab.core.study import Study
from loanlab.experiments import EXPERIMENTS
from loanlab.loan.experiment import LOAN
from loanlab.recruiting.mturk import HIT_SETTINGS
from loanlab.server.access import access
from loanlab.shortlisting.experiment import SHORTLISTING_EXPERIMENT as SHORTLISTING

__all__ = ["DEFAULTS", "LOAN", "PARTICIPANT_COLUMNS", "SHORTLISTING", "access"]

DEFAULTS = Study.defaults() | {
    "mturk_hit_settings": HIT_SETTINGS,
    "real_world_currency_per_point": 1.0,  # oTree requires it; loanlab converts coins itself
}
PARTICIPANT_COLUMNS = [
    *(name for experiment in EXPERIMENTS for name in experiment.participant),
    *columns.PARTICIPANT,
    *signs.COLUMNS,
]
