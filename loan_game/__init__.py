from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from loanlab.api import StudyPage, add_fields, field, game

doc = "Up to ten loan applications to a fair or an unfair AI."


class C(BaseConstants):
    NAME_IN_URL = "game"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = game.ROUNDS


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    action = field(game.COLUMNS["action"])
    level_before = field(game.COLUMNS["level_before"])
    level = field(game.COLUMNS["level"])
    approved = field(game.COLUMNS["approved"])
    balance = field(game.COLUMNS["balance"])
    decision_seconds = field(game.COLUMNS["decision_seconds"])
    crowd_size = field(game.COLUMNS["crowd_size"])
    belief = field(game.COLUMNS["belief"], blank=True, max=100)
    appealed = field(game.COLUMNS["appealed"])


add_fields(Player, game.COLUMNS)  # the others, such as the charts' counts


def action_choices(player: Player) -> list[str]:
    return game.actions(player)


class Round(StudyPage):
    """The last round's result and charts, then this round's choice."""

    form_fields = ["action"]
    is_displayed = staticmethod(game.is_playing)
    vars_for_template = staticmethod(game.round_view)
    error_message = staticmethod(game.choice_problems)
    before_next_page = staticmethod(game.play)

    @staticmethod
    def get_form_fields(player: Player) -> list[str]:
        return Round.form_fields + game.asked_with_application(player)


class Appeal(StudyPage):
    """A denial, and the choice to pay for a review."""

    form_fields = ["appealed"]
    is_needed = staticmethod(game.has_appeals)
    is_displayed = staticmethod(game.may_appeal)
    vars_for_template = staticmethod(game.own_result_view)
    before_next_page = staticmethod(game.review)


class Closing(StudyPage):
    """The final round's result, or the balance after a choice to stop."""

    is_displayed = staticmethod(game.is_last_round)
    vars_for_template = staticmethod(game.own_result_view)
    before_next_page = staticmethod(game.close)


page_sequence = [Round, Appeal, Closing]
