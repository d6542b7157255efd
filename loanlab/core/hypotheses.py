"""A study's hypotheses: each names an outcome and a term."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from pydantic import Field

from loanlab.core.config import Keys
from loanlab.core.design import Design
from loanlab.core.errors import ConfigError
from loanlab.core.terms import Term, divisions_of, read_term

MOST_HYPOTHESES = 50


class _Written(Keys):
    """One value of the config's `hypotheses`, as it is written."""

    outcome: str = ""
    term: str = ""
    effect: float | None = Field(default=None, strict=True)
    sd: float | None = Field(default=None, strict=True, gt=0)
    equivalence: float | None = Field(default=None, strict=True, gt=0)
    covariates: tuple[str, ...] = ()


@dataclass(frozen=True)
class Hypothesis:
    name: str
    outcome: str
    term: Term
    effect: float | None = None
    """The size expected, in the outcome's units. Its sign is the direction predicted."""
    sd: float | None = None
    """The outcome's SD within a cell, for planning."""
    bound: float | None = None
    """With one, the claim is of equivalence: that the term lies within ±bound."""
    covariates: tuple[str, ...] = ()
    """Adjusted for, as well as the design's baseline."""


def read_hypotheses(design: Design) -> list[Hypothesis]:
    """The design's hypotheses, or a ConfigError that names the one at fault."""
    if len(design.hypotheses) > MOST_HYPOTHESES:
        raise ConfigError(f"hypotheses can hold at most {MOST_HYPOTHESES}")
    hypotheses = []
    for name, written in design.hypotheses.items():
        try:
            hypotheses.append(_read(name, written, design))
        except ConfigError as problem:
            raise ConfigError(f"in hypotheses, {name}: {problem}") from None
    return hypotheses


def baseline_of(design: Design) -> tuple[str, ...]:
    """What every model adjusts for. The survey's traits are measured after the treatment."""
    return ("initial_level",) if "initial_level" in design.experiment.reserved else ()


def require_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        meant = get_close_matches(name, list(known), n=1)
        hint = f"did you mean {meant[0]!r}? " if meant else ""
        raise ConfigError(f"there is no {kind} {name!r}: {hint}Choose from {', '.join(known)}")


def _read(name: str, written: Mapping[str, Any], design: Design) -> Hypothesis:
    for key in written:
        require_known("key", key, _Written.model_fields)
    if written.get("equivalence") is True:
        raise ConfigError("equivalence takes its bound, in the outcome's units, such as 0.5")
    entry = _Written.from_config(written)
    if not (entry.outcome and entry.term):
        raise ConfigError("it needs both an outcome and a term")
    require_known("outcome", entry.outcome, design.outcomes)
    measures = [*baseline_of(design), *(scale.name for scale in design.experiment.scales)]
    measures += [*design.outcomes, *design.own_fields]
    others = [known for known in dict.fromkeys(measures) if known != entry.outcome]
    for covariate in entry.covariates:
        require_known("covariate", covariate, others)
    if entry.equivalence is None and entry.effect == 0:
        raise ConfigError('to claim that there is no effect, give "equivalence" and its bound')
    if entry.equivalence and abs(entry.effect or 0) >= entry.equivalence:
        raise ConfigError("the effect should lie within the bound of equivalence")
    measured = divisions_of(design, entry.outcome)
    for covariate in entry.covariates:
        if divisions_of(design, covariate) not in (divisions_of(design), measured):
            raise ConfigError(f"{covariate} cannot be a covariate: only some cells have it")
    term = read_term(entry.term, design, entry.outcome)
    return Hypothesis(
        name, entry.outcome, term, entry.effect, entry.sd, entry.equivalence, entry.covariates
    )
