"""plan.json: what a study will do and test, fixed before it runs. It follows from the config."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from pydantic import PositiveFloat, PositiveInt, ValidationError

from loanlab.analysis import models
from loanlab.analysis.least_squares import RESAMPLES
from loanlab.analysis.shortlisting.bands import BANDS, Band
from loanlab.core.config import Config, Keys
from loanlab.core.design import Design
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import Hypothesis, read_hypotheses
from loanlab.core.questionnaire import Scale
from loanlab.core.study import Study
from loanlab.experiments import design_of
from loanlab.loan.experiment import LOAN
from loanlab.loan.lenders import Lender
from loanlab.shortlisting.tasks import FAIRNESS

# Named one by one, so that no seed, code, address or key of a researcher's own can get in.
STUDY_KEYS = (
    "platform", "participation_fee", "currency", "language", "country", "recaptcha_threshold",
)  # fmt: skip
_SHORTLISTING_TESTS = {
    "anova": "For fairness and for trust, each scaled from 0 to 1 within the person: a one-way "
    "ANOVA with Tukey's test, over the levels of the parity difference and over its bands.",
    "repeated_anova": "The same comparisons by repeated-measures ANOVA.",
    "slopes": "Each rating's slope on the parity difference within people: overall, near fairness "
    "and far from it, and by the gender favoured. Also trust's slope on fairness. Two-sided "
    f"t tests at {models.ALPHA:.0%}, with standard errors from a jackknife over people.",
}


class Sample(Keys):
    usable_people: PositiveInt | None = None
    """After the exclusions. None if no number was fixed."""


class Plan(Keys):
    format: Literal[1] = 1
    loanlab: str
    experiment: str
    config: str
    """The session config's name."""
    rules: dict[str, Any]
    """The keys that do not vary."""
    factors: dict[str, list[Any]]
    measures: dict[str, dict[str, Any]]
    hypotheses: dict[str, dict[str, Any]]
    """As a config declares them."""
    tests: dict[str, str]
    """Of each hypothesis or, if there are none, of each model."""
    exclusions: dict[str, str]
    bounds: dict[str, PositiveFloat]
    """Of equivalence, for the estimates that are no hypothesis."""
    bands: list[str] = []
    """Shortlisting's."""
    sample: Sample


def plan_of(config: Config, n: int | None = None) -> dict[str, Any]:
    """As plain data. `n` is the number of usable people, in place of the config's `target`."""
    return plan_for(design_of(config), n or Study.from_config(config).target).model_dump(
        mode="json"
    )


def plan_text(config: Config, n: int | None = None) -> str:
    """The same config always gives the same text. Write it as UTF-8 bytes."""
    return json.dumps(plan_of(config, n), indent=2, ensure_ascii=False) + "\n"


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def read_plan(path: Path) -> tuple[Plan, str]:
    """The plan, and the SHA-256 of its file."""
    try:
        content = path.read_bytes()
        plan = Plan.model_validate_json(content.decode("utf-8-sig", errors="replace"))
    except OSError as error:
        raise LoanlabError(f"{path} cannot be read: {error.strerror}") from None
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise LoanlabError(f"{path} is not a plan.json of `loanlab packet` ({cause})") from None
    return plan, hashlib.sha256(content).hexdigest()


def plan_for(
    design: Design,
    n: int = 0,
    bounds: Mapping[str, float] | None = None,
    bands: Sequence[Band] = BANDS,
) -> Plan:
    """What `analyze` does with this design, given these of its options."""
    experiment, config = design.experiment, design.config
    is_loan = experiment is LOAN
    study = Study.from_config({key: config[key] for key in STUDY_KEYS if key in config})
    rules = study.model_dump(include=set(STUDY_KEYS))
    for section in experiment.sections:
        rules |= section.from_config(design.config_of({})).model_dump(mode="json")
    factors = {factor.key: list(factor.levels) for factor in design.factors}
    hypotheses = read_hypotheses(design)
    every_model = _loan_tests(design) if is_loan else _SHORTLISTING_TESTS
    return Plan(
        loanlab=version("loanlab"),
        experiment=experiment.name,
        config=config["name"],
        rules={key: value for key, value in rules.items() if key not in factors},
        factors=factors,
        measures=_measures(design),
        hypotheses={claim.name: _as_declared(claim) for claim in hypotheses},
        tests={claim.name: _test(design, claim) for claim in hypotheses} or every_model,
        exclusions={each.name: each.label for each in experiment.exclusions},
        bounds=models.EQUIVALENCE_BOUNDS | dict(bounds or {}) if is_loan else {},
        bands=[] if is_loan else [band.name for band in bands],
        sample=Sample(usable_people=n or None),
    )


def _measures(design: Design) -> dict[str, dict[str, Any]]:
    """The outcomes, and then the other scales."""
    measures: dict[str, dict[str, Any]] = {
        name: {"title": outcome.title, "unit": outcome.unit}
        for name, outcome in design.outcomes.items()
    }
    for name in measures.keys() & design.own_fields.keys():
        measures[name]["over_rounds"] = design.own_fields[name].over_rounds
    scales = [*design.experiment.scales, *design.scales]
    if design.experiment is not LOAN:
        scales.insert(0, Scale(FAIRNESS.name, "Perceived fairness", "", (FAIRNESS,)))
    for scale in scales:
        measures[scale.name] = {
            "title": scale.title,
            "unit": "points",
            "items": [item.text for item in scale.items],
            "reversed": [at for at, item in enumerate(scale.items, start=1) if item.negative],
            "points": len(scale.items[0].labels),
            "labels": list(scale.items[0].labels),
        }
    return measures


def _as_declared(claim: Hypothesis) -> dict[str, Any]:
    return {
        "outcome": claim.outcome,
        "term": claim.term.name,
        "effect": claim.effect,
        "sd": claim.sd,
        "equivalence": claim.bound,
        "covariates": list(claim.covariates),
    }


def _test(design: Design, claim: Hypothesis) -> str:
    model = models.model_for(design, claim.outcome, claim.term, claim.covariates)
    test = (
        f"Two one-sided t tests against ±{claim.bound:g}" if claim.bound else "A two-sided t test"
    )
    return (
        f"{test} of {claim.term.name}, in a least-squares model of {claim.outcome} with a mean for "
        f"each cell of {' × '.join(each.key for each in model.divisions)}, adjusted for "
        f"{', '.join(model.covariates)}. {_errors(design)} "
        f"The level is {models.ALPHA:.0%}, by Holm's method over all hypotheses."
    )


def _has_markets(design: Design) -> bool:
    return any(Lender.from_config(config).learns for config in design.cell_configs)


def _errors(design: Design) -> str:
    kind = "clustered by market (CR2)" if _has_markets(design) else "robust (HC2)"
    return f"Standard errors are {kind}, with Satterthwaite's degrees of freedom."


def _loan_tests(design: Design) -> dict[str, str]:
    interval = (
        f"It is a t interval. {_errors(design)}"
        if _has_markets(design)
        else f"It is the percentile interval of {RESAMPLES:,} bootstrap resamples of people."
    )
    tests = {
        name: f"Least squares of each of {', '.join(models.OUTCOMES)} on {', '.join(terms[:-1])}. "
        f"An effect is reliable if its 95% interval leaves out zero. {interval} "
        "There is no correction for multiple comparisons."
        for name, terms in models.MODELS.items()
    }
    if design.declares_factors or design.outcomes.keys() - models.OUTCOMES.keys():
        tests["factorial"] = (
            "Each main effect and interaction, in a least-squares model of each outcome with a "
            f"mean for each cell, adjusted for initial_level. {_errors(design)} "
            "There is no correction for multiple comparisons."
        )
    return tests
