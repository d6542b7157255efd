"""From a wide export to the numbers of each loan study, with nothing drawn or written."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import pandas as pd

from loanlab.analysis import factorial
from loanlab.analysis.loan import descriptives
from loanlab.analysis.loan.estimates import beside_published, equivalence_bounds, estimate
from loanlab.analysis.loan.studies import LoanPool
from loanlab.analysis.loan.tidy import tidy_loans
from loanlab.analysis.models import OUTCOMES
from loanlab.analysis.plan import read_plan
from loanlab.analysis.reliability import describe_scales
from loanlab.analysis.results import Options, Tidied
from loanlab.analysis.sentences import decider_of, reworded, status_of
from loanlab.core.questionnaire import Scale
from loanlab.loan.rules import Rules


class Analysis(NamedTuple):
    """Every model and hypothesis of a study, for one choice of people."""

    size: int
    coefficients: pd.DataFrame
    hypotheses: pd.DataFrame
    omissions: list[str]


class StudyResults:
    """The numbers of one study."""

    def __init__(self, study: LoanPool, participants: pd.DataFrame, options: Options) -> None:
        self.study, self.name, self.design = study, study.name, study.design
        self.decider = decider_of(study.design)
        self.plan = read_plan(options.plan)[0] if options.plan else None
        """The one that the analysis was given, which may be about another study."""
        self.assigned = assigned = participants.loc[study.members]
        """The study's rows of participants.csv, dropouts and exclusions among them."""
        self.people = people = assigned[assigned["included"]]
        """Those who are included."""
        self.has_markets = bool(assigned["market"].notna().any())
        self.max_rounds = max(Rules.from_config(at).max_rounds for at in self.design.cell_configs)

        main = _analyze(study, people, options)
        self.coefficients = beside_published(main.coefficients, study.counterpart)
        self.hypotheses, self.omissions = main.hypotheses, main.omissions
        is_factorial = self.coefficients["model"] == factorial.MODEL
        self.paper_coefficients = self.coefficients[~is_factorial]
        self.factorial_coefficients = self.coefficients[is_factorial]
        self.effects = self.paper_coefficients.dropna(subset="bound").to_dict("records")
        """The rows of the paper's treatment terms."""

        def again(others: pd.DataFrame) -> Analysis:
            return main if len(others) == len(people) else _analyze(study, others, options)

        self.everyone = again(assigned[assigned["finished"]])
        """Of all who finished and did not withdraw."""
        self.without_exclusions = self.everyone.coefficients
        self.unflagged = again(people[~people["flagged"].astype(bool)])
        """Of those included who showed no sign of being a program."""

        self.descriptives = descriptives.describe(people)
        self.demographics = descriptives.demographics(people)
        self.cell_means = factorial.describe_cells(self.design, people, _factorial_outcomes(study))
        self.scales = describe_scales(people, scales_of(study))

    def status(self, part: str = "") -> str:
        """A plan registers the "hypotheses" or, if it has none, the "paper" models."""
        registered = "hypotheses" if self.plan and self.plan.hypotheses else "paper"
        return status_of(self.study.is_registered and part == registered, self.plan is not None)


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
    outcomes = dict.fromkeys(chain(OUTCOMES, *(study.design.outcomes for study in tidied.pools)))
    options = replace(options, bounds=equivalence_bounds(options.bounds, outcomes))
    options.progress("Estimating")
    studies = [StudyResults(study, tidied.participants, options) for study in tidied.pools]
    return LoanResults(**vars(tidied), studies=studies)


def scales_of(study: LoanPool) -> list[Scale]:
    return [*study.design.experiment.scales, *study.design.scales]


def _factorial_outcomes(study: LoanPool) -> list[str]:
    """Without further factors, the paper's models already cover the paper's outcomes."""
    return [name for name in study.design.outcomes if study.is_factorial or name not in OUTCOMES]


def _analyze(study: LoanPool, people: pd.DataFrame, options: Options) -> Analysis:
    bounds = options.bounds
    paper = estimate(people, options.seed, {outcome: bounds[outcome] for outcome in OUTCOMES})
    omissions = reworded(dict(enumerate(paper.omissions)), decider_of(study.design)).values()
    own = factorial.estimate_factorial(study.design, people, _factorial_outcomes(study), bounds)
    tables = [found.coefficients for found in (paper, own) if len(found.coefficients)]
    return Analysis(
        len(people),
        pd.concat(tables, ignore_index=True) if tables else paper.coefficients,
        factorial.judge_hypotheses(study, people),
        [*omissions, *own.omissions],
    )
