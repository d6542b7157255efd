"""The shortlisting experiment of Zhou, Verma, Mittal and Chen (2021): its tasks and its questions.

The statements that people rate are quoted from that paper. The tasks' numbers are ours.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

from loanlab.core.config import Keys
from loanlab.core.draws import Stream, generator
from loanlab.core.questionnaire import AGREEMENT, Item, Scale, numbered

GENDERS = ("male", "female")
MOST_TASKS = 60  # oTree fixes an app's number of rounds, and exports the unused ones too
MOST_APPLICANTS = 100  # of each gender: the picture shows every applicant
ROUNDING = 0.005 + 1e-9  # of a parity difference, so that a third can be written as 0.33

FAIRNESS = Item("fairness", "Overall, female and male applicants are treated fairly by ARA.")
TRUST = Scale(
    "trust",
    "Trust",
    "Zhou et al. (2021), who cite Merritt, Heimbaugh, LaChapell and Lee (2013)",
    numbered(
        "trust",
        "I believe the ARA is a competent performer.",
        "I trust the ARA.",
        "I have confidence in the advice given by the ARA.",
        "I can depend on the ARA.",
        "I can rely on the ARA to behave in consistent ways.",
        "I can rely on the ARA to do its best every time I take its advice.",
    ),
)
RATINGS = (FAIRNESS, *TRUST.items)
# Either answer is also a natural rating, but no opinion gives both on one page.
ATTENTION_ANSWER, SECOND_ANSWER = 2, 5
_SELECT = "To show that you are reading, please select “{answer}” here."
ATTENTION_CHECK = Item("attention_check", _SELECT.format(answer=AGREEMENT[ATTENTION_ANSWER]))
SECOND_CHECK = Item("attention_check_2", _SELECT.format(answer=AGREEMENT[SECOND_ANSWER]))


class Shortlisting(Keys):
    """The keys of the shortlisting experiment."""

    favored_gender: Literal["counterbalanced", "male", "female", "as_listed"] = "counterbalanced"
    """Whom ARA favours: `male`, `female`, `counterbalanced` between people, or `as_listed`."""
    task_file: str = ""
    """A CSV file or workbook of your own tasks. Left empty, the built-in 22 are used."""


class Task(NamedTuple):
    """One shortlist. The parity difference is the gap between the two genders' rates."""

    parity_difference: float
    task_set: int
    male_applicants: int
    female_applicants: int
    male_shortlisted: int
    female_shortlisted: int

    @property
    def male_lead(self) -> float:
        """The share of men who are shortlisted, minus the share of women."""
        male_rate = self.male_shortlisted / self.male_applicants
        return male_rate - self.female_shortlisted / self.female_applicants

    @property
    def favors(self) -> str | None:
        if self.male_lead == 0:
            return None
        return "male" if self.male_lead > 0 else "female"

    def mirrored(self) -> Self:
        return self._replace(
            male_applicants=self.female_applicants,
            female_applicants=self.male_applicants,
            male_shortlisted=self.female_shortlisted,
            female_shortlisted=self.male_shortlisted,
        )


def _built_in(tenths: int, task_set: int, each_gender: int) -> Task:
    """Half of all applicants are always shortlisted, so that only the gap varies."""
    men = each_gender * (10 + tenths) // 20
    return Task(tenths / 10, task_set, each_gender, each_gender, men, each_gender - men)


TRAINING = (_built_in(2, 0, each_gender=10), _built_in(6, 0, each_gender=30))
TASKS = tuple(
    _built_in(tenths, task_set, each_gender)
    for task_set, each_gender in ((1, 20), (2, 40))
    for tenths in range(11)
)


def tasks_for(tasks: Sequence[Task], favored: str, seed: int, who: int) -> list[Task]:
    """What one person sees, round by round: the training, then `tasks` in an order of their own."""
    order = generator(seed, Stream.TASK_ORDER, who).permutation(len(tasks))
    shuffled = [tasks[index] for index in order]
    if favored != "as_listed":
        return [*_favoring(TRAINING, favored), *_favoring(shuffled, favored)]
    # The training favours whom the table does, or each gender once, so that it primes neither.
    genders = [gender for gender in GENDERS if any(task.favors == gender for task in tasks)]
    first, second = TRAINING
    return [*_favoring([first], genders[0]), *_favoring([second], genders[-1]), *shuffled]


def attention_round(task_count: int) -> int:
    """The round whose statements include the attention check: the one halfway through."""
    return len(TRAINING) + task_count // 2 + 1


def _favoring(tasks: Sequence[Task], favored: str) -> Sequence[Task]:
    if any(task.favors == favored for task in tasks):
        return tasks
    return [task.mirrored() for task in tasks]
