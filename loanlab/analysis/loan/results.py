"""From a wide export to the numbers of each loan study, with nothing drawn or written."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from loanlab.analysis import factorial
from loanlab.analysis.loan import descriptives
from loanlab.analysis.loan.estimates import beside_published, equivalence_bounds, estimate
from loanlab.analysis.loan.studies import LoanPool
from loanlab.analysis.loan.tidy import tidy_loans
from loanlab.analysis.models import OUTCOMES
from loanlab.analysis.plan import Plan, read_plan
from loanlab.analysis.reliability import describe_scales
from loanlab.analysis.results import Options, Tidied
from loanlab.analysis.sentences import decider_of, reworded, status_of
from loanlab.core.design import Design
from loanlab.core.questionnaire import Scale
from loanlab.loan.rules import Rules


class Analysis(NamedTuple):
    """Every model and hypothesis of a study, for one choice of people."""

    size: int
    coefficients: pd.DataFrame
    hypotheses: pd.DataFrame
    omissions: list[str]


@dataclass(frozen=True)
class StudyResults:
    study: LoanPool
    assigned: pd.DataFrame
    """The study's rows of participants.csv, dropouts and exclusions among them."""
    people: pd.DataFrame
    """Those who are included."""
    coefficients: pd.DataFrame
    hypotheses: pd.DataFrame
    omissions: list[str]
    everyone: Analysis
    """Of all who finished and did not withdraw."""
    unflagged: Analysis
    """Of those included who showed no sign of being a program."""
    descriptives: pd.DataFrame
    demographics: pd.DataFrame
    cell_means: pd.DataFrame
    scales: pd.DataFrame
    plan: Plan | None = None
    """The one that the analysis was given, which may be about another study."""

    def status(self, part: str = "") -> str:
        """A plan registers the "hypotheses" or, if it has none, the "paper" models."""
        registered = "hypotheses" if self.plan and self.plan.hypotheses else "paper"
        return status_of(self.study.is_registered and part == registered, self.plan is not None)

    @property
    def name(self) -> str:
        return self.study.name

    @property
    def design(self) -> Design:
        return self.study.design

    @property
    def decider(self) -> str:
        return decider_of(self.design)

    @property
    def effects(self) -> list[dict[Any, Any]]:
        """The rows of the paper's treatment terms."""
        return self.paper_coefficients.dropna(subset="bound").to_dict("records")

    @property
    def max_rounds(self) -> int:
        return max(Rules.from_config(cell).max_rounds for cell in self.study.design.cell_configs)

    @property
    def has_markets(self) -> bool:
        return bool(self.assigned["market"].notna().any())

    @property
    def without_exclusions(self) -> pd.DataFrame:
        return self.everyone.coefficients

    @property
    def paper_coefficients(self) -> pd.DataFrame:
        return self.coefficients[self.coefficients["model"] != factorial.MODEL]

    @property
    def factorial_coefficients(self) -> pd.DataFrame:
        return self.coefficients[self.coefficients["model"] == factorial.MODEL]


@dataclass(frozen=True, kw_only=True)
class LoanResults(Tidied[LoanPool]):
    studies: list[StudyResults]

    @property
    def rounds(self) -> pd.DataFrame:
        return self.trials


def loan_results(export: pd.DataFrame, options: Options | None = None) -> LoanResults:
    """Exclude, check, tidy and estimate, for the loan sessions in the result of `read_exports`."""
    options = options or Options()
    tidied = tidy_loans(export, options)
    own = [outcome for study in tidied.pools for outcome in study.design.outcomes]
    bounds = equivalence_bounds(options.bounds, dict.fromkeys([*OUTCOMES, *own]))
    options.progress("Estimating")
    studies = [
        _study_results(study, tidied.participants.loc[study.members], options, bounds)
        for study in tidied.pools
    ]
    return LoanResults(**vars(tidied), studies=studies)


def scales_of(study: LoanPool) -> list[Scale]:
    return [*study.design.experiment.scales, *study.design.scales]


def _factorial_outcomes(study: LoanPool) -> list[str]:
    """Without further factors, the paper's models already cover the paper's outcomes."""
    return [name for name in study.design.outcomes if study.is_factorial or name not in OUTCOMES]


def _study_results(
    study: LoanPool, assigned: pd.DataFrame, options: Options, bounds: Mapping[str, float]
) -> StudyResults:
    people, seed = assigned[assigned["included"]], options.seed
    main = _analyze(study, people, seed, bounds)
    everyone, unflagged = (
        main if len(others) == len(people) else _analyze(study, others, seed, bounds)
        for others in (assigned[assigned["finished"]], people[~people["flagged"].astype(bool)])
    )
    return StudyResults(
        study=study,
        assigned=assigned,
        people=people,
        coefficients=beside_published(main.coefficients, study.counterpart),
        hypotheses=main.hypotheses,
        omissions=main.omissions,
        everyone=everyone,
        unflagged=unflagged,
        descriptives=descriptives.describe(people),
        demographics=descriptives.demographics(people),
        cell_means=factorial.describe_cells(study.design, people, _factorial_outcomes(study)),
        scales=describe_scales(people, scales_of(study)),
        plan=read_plan(options.plan)[0] if options.plan else None,
    )


def _analyze(
    study: LoanPool, people: pd.DataFrame, seed: int, bounds: Mapping[str, float]
) -> Analysis:
    paper = estimate(people, seed, {outcome: bounds[outcome] for outcome in OUTCOMES})
    omissions = reworded(dict(enumerate(paper.omissions)), decider_of(study.design)).values()
    own = factorial.estimate_factorial(study.design, people, _factorial_outcomes(study), bounds)
    tables = [found.coefficients for found in (paper, own) if len(found.coefficients)]
    return Analysis(
        len(people),
        pd.concat(tables, ignore_index=True) if tables else paper.coefficients,
        factorial.judge_hypotheses(study, people),
        [*omissions, *own.omissions],
    )
