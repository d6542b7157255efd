"""A participant's state in the loan study. Only this module knows its keys in participant.vars."""

import time
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from otree.models import Participant

from loanlab.core.draws import Stream, generator
from loanlab.loan.condition import Condition
from loanlab.loan.persona import AVATARS, draw_persona
from loanlab.loan.procedure import FAVORED_GROUPS, OUTSIDE_STRATUM, STRATA
from loanlab.loan.rules import TOP_LEVEL, Rules, Scheme, score_range
from loanlab.loan.transition import Transition
from loanlab.web import cells, markets


class Applicant(NamedTuple):
    """Stored as plain values under these names, so that later versions can read them."""

    nickname: str
    avatar: str
    applicant_group: str
    outside_groups: bool
    history_years: int
    home: str
    business: str
    level: int
    balance: int
    last_round: int
    # From the start of the game:
    treatment: str = ""
    improvement_scheme: str = ""
    round_reached_at: float = 0.0
    prize_won: bool = False

    @property
    def score(self) -> str:
        return score_range(self.level)

    @property
    def side(self) -> str:
        return "a" if self.applicant_group in FAVORED_GROUPS else "b"

    @property
    def has_top_score(self) -> bool:
        return self.level == TOP_LEVEL

    @property
    def group_name(self) -> str:
        return self.applicant_group.capitalize()


@lru_cache(maxsize=4096)
def _condition(session_code: str, *cell: tuple[str, Any]) -> Condition:
    return Condition.from_config(cells.session_design(session_code).config_of(dict(cell)))


def condition_of(participant: Participant) -> Condition:
    return _condition(participant._session_code, *cells.cell_of(participant).items())


def applicant_of(participant: Participant) -> Applicant:
    # Merely reading `participant.vars` would make oTree write it back.
    stored: Any = participant._vars
    return Applicant(**{name: stored[name] for name in Applicant._fields if name in stored})


_transition = lru_cache(maxsize=4096)(Rules.transition)


def transition_for(participant: Participant) -> Transition:
    applicant, condition = applicant_of(participant), condition_of(participant)
    shift = getattr(markets.shifts_met(participant, condition), applicant.side)
    return _transition(condition.rules, shift, Scheme(applicant.improvement_scheme))


def enter_tutorial(participant: Participant) -> None:
    """Assign what the tutorial shows, unless the group must wait for the participant's gender."""
    condition = condition_of(participant)
    rules, procedure = condition.rules, condition.procedure
    if procedure.grouping != "gender":
        persona = draw_persona(rules, procedure.groups, _persona_luck(participant))
        _assign_early(participant, persona.applicant_group)


def create_applicant(
    participant: Participant, nickname: str, avatar: str, gender: str | None = None
) -> None:
    procedure = condition_of(participant).procedure
    is_outside = procedure.grouping == "gender" and gender not in procedure.groups
    enter_tutorial(participant)
    _assign_early(participant, OUTSIDE_STRATUM if is_outside else str(gender))
    rules = condition_of(participant).rules
    persona = draw_persona(rules, procedure.groups, _persona_luck(participant))
    if gender in procedure.groups:
        persona = persona._replace(applicant_group=str(gender))
    participant.vars.update(
        persona._asdict(),
        nickname=nickname,
        avatar=avatar,
        outside_groups=is_outside,
        level=persona.start_level,
        balance=rules.start_coins,
        last_round=rules.max_rounds,
    )


def _persona_luck(participant: Participant) -> np.random.Generator:
    return generator(cells.seed_for(participant), Stream.PERSONA, participant.id_in_session)


def _assign_early(participant: Participant, stratum: str) -> None:
    factors = cells.design_for(participant).factors
    if any(f.is_early and f.stored_as not in participant._vars for f in factors):
        arrivals = participant.session.vars.setdefault("early_arrivals", {})
        position = cells.next_position(arrivals, stratum)
        cells.assign_stage(participant, True, STRATA.index(stratum), position)


def enter_game(participant: Participant) -> Applicant:
    """Assign the rest of the cell, once only. Without a tutorial, make the persona too."""
    if "level" not in participant._vars:
        create_applicant(participant, nickname="Guest", avatar=AVATARS[0])
    applicant = applicant_of(participant)
    if "assignment_position" in participant._vars:
        return applicant
    stratum = OUTSIDE_STRATUM if applicant.outside_groups else applicant.applicant_group
    early = cells.early_cell_number(participant)
    arrivals = participant.session.vars.setdefault("arrivals", {})
    position = cells.next_position(arrivals, f"{stratum} {early}" if early else stratum)
    cells.assign_stage(participant, False, early * len(STRATA) + STRATA.index(stratum), position)
    condition = condition_of(participant)
    if condition.lender.learns:
        markets.join(participant, condition)
    participant.vars.update(
        treatment=condition.procedure.treatment,
        improvement_scheme=condition.procedure.improvement,
        assignment_position=position,
        round_reached_at=time.time(),
    )
    return applicant_of(participant)


def record_application(participant: Participant, level: int, balance: int) -> None:
    participant.vars.update(level=level, balance=balance, round_reached_at=time.time())


def record_stop(participant: Participant, round_number: int) -> None:
    participant.vars.update(last_round=round_number)
