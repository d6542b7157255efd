"""The shortlisting experiment, as the tools see it."""

from collections.abc import Sequence

from loanlab.core.columns import CONSENT, DEBRIEF
from loanlab.core.config import Config
from loanlab.core.experiment import Experiment
from loanlab.core.factors import FactorLevel
from loanlab.core.questionnaire import Item
from loanlab.shortlisting import columns
from loanlab.shortlisting.exclusions import EXCLUSIONS
from loanlab.shortlisting.tasks import (
    ATTENTION_CHECK,
    GENDERS,
    MOST_TASKS,
    RATINGS,
    SECOND_CHECK,
    TRAINING,
    TRUST,
    Shortlisting,
)


class ShortlistingExperiment(Experiment):
    name = app = "shortlisting"
    rounds = len(TRAINING) + MOST_TASKS
    players = {"consent": CONSENT, "shortlisting": columns.SHORTLISTING, "debrief": DEBRIEF}
    sections = (Shortlisting,)
    scales = (TRUST,)
    exclusions = EXCLUSIONS
    needed = {**Experiment.needed, "shortlisting": ("attention_check", "favored")}
    cell_repeats = 1

    def implied_factors(self, config: Config) -> dict[str, Sequence[FactorLevel]]:
        is_balanced = Shortlisting.from_config(config).favored_gender == "counterbalanced"
        return {"favored_gender": GENDERS} if is_balanced else {}

    def questions(self, config: Config) -> Sequence[Item]:
        return (*RATINGS, ATTENTION_CHECK, SECOND_CHECK)


SHORTLISTING_EXPERIMENT = ShortlistingExperiment()
