"""The loan study's outcomes. Each mechanic may add its own.

Their `Play` has the flags `applied` and `improving`, and a round's columns with NaN for empty.
"""

from loanlab.core.outcomes import Outcome
from loanlab.loan.survey import FAIRNESS

IMPROVEMENT = Outcome(
    "improvement", "Improvement", "attempts", lambda play: play["improving"].sum(axis=0)
)
RETENTION = Outcome("retention", "Retention", "rounds", lambda play: play["applied"].sum(axis=0))
PAPER_OUTCOMES = (IMPROVEMENT, RETENTION, Outcome.of_scale(FAIRNESS))
