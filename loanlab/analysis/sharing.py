"""Which of the data are fit to share."""

from collections.abc import Mapping, Sequence

import pandas as pd

from loanlab.analysis.codebook import codebook as codebook
from loanlab.analysis.exports import cells, is_true
from loanlab.core.columns import Column, Columns
from loanlab.core.errors import LoanlabError
from loanlab.core.study import Ending
from loanlab.loan.procedure import GROUPS
from loanlab.loan.survey import DEMOGRAPHICS

SMALLEST_GROUP = 5
SUPPRESSED = "All other answers"
# The pay list or the platform has these too, beside each person's ID.
_LINKING = {"bonus", "assignment_position", "total_seconds"}
_PERSONAL = {question.name for question in DEMOGRAPHICS}
# Text that loanlab writes. Any other text is public only if it comes from a closed list.
_OUR_TEXT = {"study", "exclusion", "currency", "language", "country"}


def is_public(column: Column | None) -> bool:
    if column is None or column.private or column.name in _LINKING | _PERSONAL:
        return False
    return column.type is not str or bool(column.values) or column.name in _OUR_TEXT


def plays_own_gender(people: pd.DataFrame) -> "pd.Series[bool]":
    """The rows of participants.csv in which `applicant_group` is an answer, not a draw."""
    return cells(people, "applicant_group").isin(GROUPS["gender"])


def without_implied_gender(people: pd.DataFrame) -> pd.DataFrame:
    """Where a group is withheld as a gender, its standing goes too. The report has counted it."""
    implying = people.columns.intersection(["standing", "advantaged", "disadvantaged"])
    is_withheld = cells(people, "applicant_group").isna() & cells(people, "treatment").isin(
        ["unfair"]
    )
    return people.assign(**{name: people[name].mask(is_withheld) for name in implying})


def shared_people(people: pd.DataFrame) -> pd.DataFrame:
    """Those who finished, since nobody else was offered the chance to withdraw.

    Someone outside the two gender groups is left out, because their exclusion would say so.
    """
    finished = people["ending"] == Ending.FINISHED  # empty where answers are withheld
    return people[finished & ~(plays_own_gender(people) & is_true(people, "outside_groups"))]


def public_tables(
    tables: Mapping[str, pd.DataFrame], glossary: Columns, share: Sequence[str] = ()
) -> dict[str, pd.DataFrame]:
    """The tables about people with only their public columns, and a new `id` in place of `code`.

    A table of results, which has no `code`, stays whole.
    `share` names further columns of the participants' table.
    """
    people = shared_people(tables["participants"])
    _refuse_small_groups(people, share)
    shared = {
        name: [column for column in table.columns if is_public(glossary.get(column))]
        for name, table in tables.items()
    }
    shared["participants"] = list(dict.fromkeys([*shared["participants"], *share]))
    # Sorted by what is shared anyway, so that the order tells nothing more.
    codes = people.sort_values(shared["participants"])["code"]
    ids = pd.Series(range(1, len(codes) + 1), index=codes)

    def anonymous(name: str, table: pd.DataFrame) -> pd.DataFrame:
        if "code" not in table:
            return table
        table = table[table["code"].isin(codes)]
        numbered = pd.concat([table["code"].map(ids).rename("id"), table[shared[name]]], axis=1)
        return numbered.sort_values("id", kind="stable")

    return {name: anonymous(name, table) for name, table in tables.items()}


def _refuse_small_groups(people: pd.DataFrame, share: Sequence[str]) -> None:
    for name in share:
        if name not in people:
            raise LoanlabError(f"--share {name}: participants.csv has no such column")
    answers = people[list(dict.fromkeys(share))].dropna(how="all")
    if answers.empty:
        return
    if plays_own_gender(people).any():  # that gender is public already, so it counts too
        answers["applicant_group"] = people["applicant_group"].where(plays_own_gender(people))
    sizes = answers.value_counts(dropna=False)
    if exposed := sizes[sizes < SMALLEST_GROUP].sum():
        raise LoanlabError(
            f"--share is refused: fewer than {SMALLEST_GROUP} people share a combination of "
            f"{', '.join(answers.columns)}. That would single out {exposed:,} of {len(people):,}. "
            "Share fewer columns"
        )


def suppress_small_cells(demographics: pd.DataFrame) -> pd.DataFrame:
    """The counts by study, question and answer, with each question's rare answers in one row."""
    counts = demographics.reindex(columns=["study", "question", "answer", "n"])
    rows = []
    for (study, question), own in counts.groupby(["study", "question"], sort=False):
        shown = _merge_rare(dict(zip(own["answer"], own["n"], strict=True)))
        rows += [(study, question, answer, n) for answer, n in shown.items()]
    return pd.DataFrame(rows, columns=counts.columns)


def _merge_rare(counts: Mapping[str, int]) -> dict[str, int]:
    """Blanking a rare answer would not do: the total would give it away."""
    shown = {answer: n for answer, n in counts.items() if n >= SMALLEST_GROUP}
    rare = [n for n in counts.values() if 0 < n < SMALLEST_GROUP]
    if not rare:
        return shown
    merged = sum(rare)
    # A sum that is as large as it can be would give each of its parts away too.
    if shown and (merged < SMALLEST_GROUP or min(rare) == SMALLEST_GROUP - 1):
        merged += shown.pop(min(shown, key=shown.__getitem__))
    return shown | {SUPPRESSED: merged} if merged >= SMALLEST_GROUP else {}
