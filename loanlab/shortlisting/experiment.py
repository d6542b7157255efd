"""The shortlisting experiment, as the tools see it."""

from collections.abc import Sequence

from loanlab.core.columns import CONSENT, DEBRIEF, player_column
from loanlab.core.config import Config
from loanlab.core.exclusions import REPEAT, SHARED, attention_check
from loanlab.core.experiment import Experiment
from loanlab.core.factors import FactorLevel
from loanlab.core.questionnaire import Item
from loanlab.shortlisting import columns, tasks

_CHECKS = (tasks.ATTENTION_CHECK, tasks.SECOND_CHECK)
_ROUNDS = range(tasks.attention_round(1), tasks.attention_round(tasks.MOST_TASKS) + 1)
_CHECK_HEADERS = [player_column("shortlisting", at.name, n) for at in _CHECKS for n in _ROUNDS]


def _is_inattentive(*answers: int | None) -> bool:
    """The checks are in one round, which depends on the tasks. Older sessions had no second."""
    first, second = answers[: len(_ROUNDS)], answers[len(_ROUNDS) :]
    return tasks.ATTENTION_ANSWER not in first or not set(second) <= {None, tasks.SECOND_ANSWER}


class ShortlistingExperiment(Experiment):
    name = app = "shortlisting"
    rounds = len(tasks.TRAINING) + tasks.MOST_TASKS
    players = {"consent": CONSENT, "shortlisting": columns.SHORTLISTING, "debrief": DEBRIEF}
    sections = (tasks.Shortlisting,)
    scales = (tasks.TRUST,)
    exclusions = (*SHARED, attention_check(_CHECK_HEADERS, _is_inattentive), REPEAT)
    needed = {**Experiment.needed, "shortlisting": ("attention_check", "favored")}
    cell_repeats = 1

    def implied_factors(self, config: Config) -> dict[str, Sequence[FactorLevel]]:
        is_balanced = tasks.Shortlisting.from_config(config).favored_gender == "counterbalanced"
        return {"favored_gender": tasks.GENDERS} if is_balanced else {}

    def questions(self, config: Config) -> Sequence[Item]:
        return (*tasks.RATINGS, *_CHECKS)


SHORTLISTING_EXPERIMENT = ShortlistingExperiment()
