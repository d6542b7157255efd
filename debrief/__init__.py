from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from loanlab.api import StudyPage, debriefing, field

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
        debriefing.COLUMNS["withdrawn"],
        label="Now that you know this, may we use your data? Your pay is the same either way.",
        choices=[(False, "Yes, use my data"), (True, "No, withdraw my data")],
    )


class Debrief(debriefing.WithdrawalPage):
    form_fields = ["withdrawn"]
    vars_for_template = staticmethod(debriefing.debrief_view)


class Payment(StudyPage):
    """Everyone's last page, however the study ended for them."""

    is_last = True
    vars_for_template = staticmethod(debriefing.payment_view)


page_sequence = [Debrief, Payment]
