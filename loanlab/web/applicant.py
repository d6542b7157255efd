"""A participant's state in the loan study. Only this module knows its keys in participant.vars."""

import time
from functools import lru_cache
from typing import Any, NamedTuple

from otree.models import Participant, Session

from loanlab.core.draws import Stream, generator
from loanlab.loan.persona import AVATARS, draw_persona
from loanlab.loan.procedure import OUTSIDE_STRATUM, Procedure, read_playable
from loanlab.loan.rules import TOP_LEVEL, Rules, score_range


class Setup(NamedTuple):
    rules: Rules
    design: Procedure
    seed: int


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

    @property
    def score(self) -> str:
        return score_range(self.level)

    @property
    def has_top_score(self) -> bool:
        return self.level == TOP_LEVEL

    @property
    def group_name(self) -> str:
        return self.applicant_group.capitalize()


@lru_cache(maxsize=256)
def _setup(session_code: str) -> Setup:
    config = Session.objects_get(code=session_code).config
    return Setup(*read_playable(config), seed=int(config["seed"]))


def setup_of(participant: Participant) -> Setup:
    return _setup(participant._session_code)


def applicant_of(participant: Participant) -> Applicant:
    # Merely reading `participant.vars` would make oTree write it back.
    stored: Any = participant._vars
    return Applicant(**{name: stored[name] for name in Applicant._fields if name in stored})


def create_applicant(
    participant: Participant, nickname: str, avatar: str, gender: str | None = None
) -> None:
    rules, design, seed = setup_of(participant)
    rng = generator(seed, Stream.PERSONA, participant.id_in_session)
    persona = draw_persona(rules, design.groups, rng)
    if gender in design.groups:
        persona = persona._replace(applicant_group=str(gender))
    participant.vars.update(
        persona._asdict(),
        nickname=nickname,
        avatar=avatar,
        outside_groups=design.grouping == "gender" and gender not in design.groups,
        level=persona.start_level,
        balance=rules.start_coins,
        last_round=rules.max_rounds,
    )


def enter_game(participant: Participant) -> Applicant:
    """Assign the arm, the first time only. Without a tutorial, make the persona too."""
    if "level" not in participant._vars:
        create_applicant(participant, nickname="Guest", avatar=AVATARS[0])
    applicant = applicant_of(participant)
    if applicant.treatment:
        return applicant
    _, design, seed = setup_of(participant)
    stratum = OUTSIDE_STRATUM if applicant.outside_groups else applicant.applicant_group
    arrivals = participant.session.vars.setdefault("arrivals", {})
    position = arrivals.get(stratum, 0)
    arrivals[stratum] = position + 1
    arm = design.assign(seed, stratum, position)
    participant.vars.update(
        treatment=arm.treatment.value,
        improvement_scheme=arm.scheme.value,
        assignment_position=position,
        round_reached_at=time.time(),
    )
    return applicant_of(participant)


def record_application(participant: Participant, level: int, balance: int) -> None:
    participant.vars.update(level=level, balance=balance, round_reached_at=time.time())


def record_stop(participant: Participant, round_number: int) -> None:
    participant.vars.update(last_round=round_number)
