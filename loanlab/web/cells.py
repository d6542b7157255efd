"""A session's design, and the cell of it that a participant is in."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from otree import settings
from otree.models import Participant, Session

from loanlab import experiments
from loanlab.core.assignment import assign, stage_cells
from loanlab.core.config import Config
from loanlab.core.declarations import Declarations
from loanlab.core.design import Design
from loanlab.core.draws import Stream, generator
from loanlab.core.factors import Cell

SCALE_ANSWERS = "scale_answers"  # in `participant.vars`, by item


@lru_cache(maxsize=256)
def session_config(session_code: str) -> Config:
    """Saves a page from loading its session. A config never changes once its session is made."""
    return dict(Session.objects_get(code=session_code).config)


@lru_cache(maxsize=256)
def session_design(session_code: str) -> Design:
    return experiments.design_of(session_config(session_code))


def design_for(participant: Participant) -> Design:
    return session_design(participant._session_code)


def seed_for(participant: Participant) -> int:
    return int(design_for(participant).config["seed"])


def luck(participant: Participant, stream: Stream, step: int = 0) -> np.random.Generator:
    return generator(seed_for(participant), stream, participant.id_in_session, step)


def cell_of(participant: Participant) -> Cell:
    """The levels that have been assigned so far."""
    # Merely reading `participant.vars` would make oTree write it back.
    stored = participant._vars
    factors = design_for(participant).factors
    return {f.key: stored[f.stored_as] for f in factors if f.stored_as in stored}


def config_of(participant: Participant) -> dict[str, Any]:
    return design_for(participant).config_of(cell_of(participant))


def assign_stage(participant: Participant, early: bool, stratum: int, position: int) -> None:
    design = design_for(participant)
    cell = assign(design, early, seed_for(participant), stratum, position)
    participant.vars.update({f.stored_as: cell[f.key] for f in design.factors if f.key in cell})


def early_cell_number(participant: Participant) -> int:
    known = cell_of(participant).items()
    cells = stage_cells(design_for(participant), early=True)
    return next(number for number, cell in enumerate(cells) if cell.items() <= known)


def next_position(counts: dict[str, int], name: str) -> int:
    """Count an arrival in a part of `session.vars`. The first is at position 0."""
    counts[name] = counts.get(name, 0) + 1
    return counts[name] - 1


def own_keys(participant: Participant) -> dict[str, Any]:
    """For templates: the factors that only the researcher's templates give a meaning.

    Configs share their templates, so one that lacks such a factor has None, or its fixed value.
    """
    if not experiments.experiments_in(session_config(participant._session_code)):
        return {}
    design = design_for(participant)
    fixed = {key: design.config.get(key) for key in _factor_keys_in_settings()}
    levels = fixed | dict.fromkeys(f.key for f in design.factors) | cell_of(participant)
    return {key: level for key, level in levels.items() if design.is_own(key)}


@cache
def _factor_keys_in_settings() -> set[str]:
    configs = (settings.SESSION_CONFIG_DEFAULTS | own for own in settings.SESSION_CONFIGS)
    return {key for config in configs for key in Declarations.from_config(config).factors}
