from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession
from otree.models import Participant
from starlette.datastructures import FormData

from loanlab.core.columns import DEBRIEF
from loanlab.core.money import to_cents
from loanlab.core.study import Ending, Study
from loanlab.recruiting.prolific import exit_for
from loanlab.web.ending import completion_code_of, ending_of, is_paid
from loanlab.web.facts import study_facts
from loanlab.web.fields import field, is_yes
from loanlab.web.page import StudyPage
from loanlab.web.payment import way_out
from loanlab.web.withdrawal import withdraw

doc = "What the study was about, the offer to withdraw, and the last page with the pay."


class C(BaseConstants):
    NAME_IN_URL = "end"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    withdrawn = field(
        DEBRIEF["withdrawn"],
        label="Now that you know this, may we use your data? Your pay is the same either way.",
        choices=[(False, "Yes, use my data"), (True, "No, withdraw my data")],
    )


def is_debriefed(participant: Participant) -> bool:
    """Everyone who agreed to take part was promised this, however the study ended for them."""
    return ending_of(participant) not in (None, Ending.DECLINED)


class Debrief(StudyPage):
    form_fields = ["withdrawn"]

    @staticmethod
    def is_displayed(player: Player) -> bool:
        return is_debriefed(player.participant)

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        return study_facts(player.participant) | {"ending": ending_of(player.participant)}

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool = False) -> None:
        if player.withdrawn:
            withdraw(player.participant)

    @staticmethod
    def accept_late(participant: Participant, form: FormData) -> bool:
        """A withdrawal always counts, even after "Yes, use my data" in another tab."""
        withdraws = is_debriefed(participant) and is_yes(form.get("withdrawn"))
        if withdraws:
            withdraw(participant)
        return withdraws


class Payment(StudyPage):
    """Everyone's last page, however the study ended for them."""

    is_last = True

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        participant = player.participant
        ending = Ending(ending_of(participant) or "")
        withdrawn = bool(player.field_maybe_none("withdrawn"))
        study = Study.from_config(player.session.config)
        base, bonus = study.base_pay_cents(ending), to_cents(float(participant.payoff))
        way = exit_for(ending, withdrawn)
        return {
            **study_facts(participant),
            **way_out(study, way, is_paid(participant), completion_code_of(participant)),
            "ending": ending.value,
            "withdrawn": withdrawn,
            "base_pay": study.local_money.format(base),
            "bonus": study.local_money.format(bonus) if bonus else None,
            "total": study.local_money.format(base + bonus) if base + bonus else None,
        }


page_sequence = [Debrief, Payment]
