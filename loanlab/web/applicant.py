"""A participant's state in the loan study: their condition, their persona and their coins."""

import time
from functools import lru_cache
from typing import Any, NamedTuple

from otree.models import Participant

from loanlab.core.design import Design
from loanlab.core.draws import Stream
from loanlab.loan.condition import Condition
from loanlab.loan.persona import AVATARS, Persona, draw_persona
from loanlab.loan.procedure import FAVORED_GROUPS, OUTSIDE_STRATUM, STRATA
from loanlab.loan.rules import TOP_LEVEL, score_range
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
def conditions_like(design: Design, *cell: tuple[str, Any]) -> list[Condition]:
    """Those of the cells that are still possible for someone with these levels."""
    return [Condition.from_config(design.config_of(each)) for each in design.cells_like(dict(cell))]


def possible_conditions(participant: Participant) -> list[Condition]:
    return conditions_like(cells.design_for(participant), *cells.cell_of(participant).items())


def condition_of(participant: Participant) -> Condition:
    """A factor that is not yet assigned is at its first level."""
    return possible_conditions(participant)[0]


def applicant_of(participant: Participant) -> Applicant:
    # Merely reading `participant.vars` would make oTree write it back.
    stored: Any = participant._vars
    return Applicant(**{name: stored[name] for name in Applicant._fields if name in stored})


def enter_tutorial(participant: Participant) -> None:
    """Assign what the tutorial shows, unless the group must wait for the participant's gender."""
    if condition_of(participant).procedure.grouping != "gender":
        _assign_early(participant, _persona_of(participant).applicant_group)


def create_applicant(
    participant: Participant, nickname: str, avatar: str, gender: str | None = None
) -> None:
    procedure = condition_of(participant).procedure
    is_outside = procedure.grouping == "gender" and gender not in procedure.groups
    group = gender if gender in procedure.groups else _persona_of(participant).applicant_group
    _assign_early(participant, OUTSIDE_STRATUM if is_outside else group)
    rules, persona = condition_of(participant).rules, _persona_of(participant)
    participant.vars.update(
        persona._replace(applicant_group=group)._asdict(),
        nickname=nickname,
        avatar=avatar,
        outside_groups=is_outside,
        level=persona.start_level,
        balance=rules.start_coins,
        last_round=rules.max_rounds,
    )


def _persona_of(participant: Participant) -> Persona:
    """Its group is the same in every cell. The rest can depend on the early factors."""
    condition, rng = condition_of(participant), cells.luck(participant, Stream.PERSONA)
    return draw_persona(condition.rules, condition.procedure.groups, rng)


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
