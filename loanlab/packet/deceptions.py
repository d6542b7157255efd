"""What a study tells people that is not so, or keeps from them until the debrief."""

from collections.abc import Iterator
from typing import NamedTuple

from loanlab.core.design import Design
from loanlab.experiments import hides_versions
from loanlab.loan.condition import Condition
from loanlab.loan.experiment import LOAN


class Deception(NamedTuple):
    told: str
    truth: str


def deceptions_in(design: Design) -> dict[Deception, int]:
    """Each, with the number of conditions in which it occurs."""
    of_cell = _of_loan_game if design.experiment is LOAN else _of_shortlisting
    counts: dict[Deception, int] = {}
    for config in design.cell_configs:
        for deception in of_cell(config):
            counts[deception] = counts.get(deception, 0) + 1
    if hides_versions(design):
        keys = ", ".join(factor.key for factor in design.factors)
        versions = Deception(
            "Withheld: what differs between people.",
            f"Each person is assigned at random to one version of: {keys}.",
        )
        counts[versions] = len(design.cells)
    return counts


def _of_loan_game(config: dict[str, object]) -> Iterator[Deception]:
    game = Condition.from_config(config)
    switches, (favored, other) = game.switches, game.procedure.groups
    told = {
        "ai": "A bank’s AI system decides on each loan.",
        "human": "A bank’s loan officer, a person, decides on each loan.",
        "ai_with_review": "A bank’s AI system and a loan officer, a person, decide on each loan.",
    }[switches.decider.decider]
    yield Deception(told, "Nobody decides. A computer draws each decision with set chances.")
    if switches.charts.charts != "none":
        yield Deception(
            "Charts show the decisions about other applicants.",
            "Those applicants are simulated with the same chances.",
        )
    if game.procedure.treatment == "unfair" and game.rules.approval_bias:
        by_gender = game.procedure.grouping == "gender"
        is_told = switches.explanation.explanation == "full"
        yield Deception(
            "Withheld until the game explains a decision: a bias."
            if is_told
            else "Withheld: a bias.",
            f"At the same score, the chance of a loan is {game.rules.approval_bias * 100:.4g} "
            f"percentage points above the fair one for {favored} applicants, and as much below "
            f"it for {other} ones{', at the start' if game.lender.learns else ''}."
            + " People thus meet a simulated bias about their own gender."
            * by_gender,
        )
    if game.lender.learns:
        yield Deception(
            "Withheld: how the bank changes.",
            "It adjusts each group’s chances to simulated repayments of earlier participants’ "
            "loans, so one person’s choices can change the bonus of those who come later.",
        )
    if switches.appeals.appeals:
        yield Deception(
            "A denial can be reviewed.",
            "Nobody reviews it. The result is drawn with the chance that people are told.",
        )
    if game.rules.fixed_bonus:
        yield Deception(
            "The bonus depends on the coins.", "Everyone who finishes gets the highest bonus."
        )


def _of_shortlisting(_config: dict[str, object]) -> Iterator[Deception]:
    yield Deception(
        "An AI system, trained on a company’s data, shortlists job applicants.",
        "There is no company, AI or applicant. Every shortlist was written in advance.",
    )
    yield Deception(
        "Withheld: how the shortlists were chosen.",
        "The gap between the shares of men and women who are shortlisted is varied on purpose.",
    )
