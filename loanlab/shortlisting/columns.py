"""The shortlisting experiment's columns of the wide export."""

from loanlab.core.columns import Column, answer_to, by_name, one_of
from loanlab.shortlisting.tasks import ATTENTION_CHECK, GENDERS, RATINGS, SECOND_CHECK

# All are empty in the training tasks, which are rounds 1 and 2.
SHORTLISTING = by_name(
    Column("parity_difference", float, "The gap between the genders' shortlisting rates, 0 to 1."),
    Column("task_set", int, "The set of tasks, from 1. Each built-in set has every gap once."),
    Column("favored", str, "Who had the higher rate, if any.", one_of(*GENDERS)),
    Column("male_applicants", int, "Men who applied."),
    Column("female_applicants", int, "Women who applied."),
    Column("male_shortlisted", int, "Men whom ARA shortlisted."),
    Column("female_shortlisted", int, "Women whom ARA shortlisted."),
    *(answer_to(item) for item in (*RATINGS, ATTENTION_CHECK, SECOND_CHECK)),
    Column("task_seconds", float, "Seconds from reaching this task's page to submitting it."),
)
