from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from loanlab.core.columns import DEBRIEF
from loanlab.core.money import format_dollars, to_cents
from loanlab.core.study import Ending, Study
from loanlab.recruiting.prolific import exit_for
from loanlab.web.ending import ending_of
from loanlab.web.facts import study_facts
from loanlab.web.fields import field
from loanlab.web.page import StudyPage
from loanlab.web.payment import way_out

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


class Debrief(StudyPage):
    form_fields = ["withdrawn"]

    @staticmethod
    def is_displayed(player: Player) -> bool:
        return ending_of(player.participant) == Ending.FINISHED

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        return study_facts(player.participant)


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
        # An unpaid study still gives a code to those who finish it, as for course credit.
        is_paid = base + bonus > 0 or ending == Ending.FINISHED
        return {
            **study_facts(participant),
            **way_out(study, exit_for(ending, withdrawn), is_paid, participant.code),
            "ending": ending.value,
            "withdrawn": withdrawn,
            "base_pay": format_dollars(base),
            "bonus": format_dollars(bonus) if bonus else None,
            "total": format_dollars(base + bonus) if base + bonus else None,
        }


page_sequence = [Debrief, Payment]
