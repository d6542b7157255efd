from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from loanlab.api import add_fields, admin_report, app_after_early_exit, consenting

doc = "Informed consent. Those who decline go straight to a polite exit. Also the admin report."


class C(BaseConstants):
    NAME_IN_URL = "consent"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


add_fields(Player, consenting.COLUMNS)

vars_for_admin_report = admin_report


class Consent(consenting.ScreeningPage):
    form_fields = ["consented"]
    vars_for_template = staticmethod(consenting.show_text)
    before_next_page = staticmethod(consenting.store_answer)
    app_after_this_page = staticmethod(app_after_early_exit)


page_sequence = [Consent]
