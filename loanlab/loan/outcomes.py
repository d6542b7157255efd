"""The loan study's outcomes. Their `Play` has the flags `applied` and `improving`."""

from loanlab.core.outcomes import Outcome
from loanlab.loan.survey import FAIRNESS

IMPROVEMENT = Outcome(
    "improvement", "Improvement", "attempts", lambda play: play["improving"].sum(axis=0)
)
RETENTION = Outcome("retention", "Retention", "rounds", lambda play: play["applied"].sum(axis=0))
PAPER_OUTCOMES = (IMPROVEMENT, RETENTION, Outcome.of_scale(FAIRNESS))
