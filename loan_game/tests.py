from otree.api import SubmissionMustFail, expect

from loan_game import Appeal, Closing, Round
from loanlab.api import StudyBot, any_answers, game

CHARTS = {"all": 4, "own_group": 2, "none": 0}
WEIGHTS = {"improve": 10, "apply": 5, "stop": 1}


class PlayerBot(StudyBot):
    def play_round(self):
        if not self.is_on(Round):
            return
        offered = [action for action in WEIGHTS if f'value="{action}"' in self.html]
        rng = self.rng()
        answers = any_answers(
            self.player, [name for name in Round.form_fields if name != "action"], rng
        )
        answers |= game.bot_answers(self.player, rng)
        if self.case == "careless":
            for action in {*WEIGHTS, "approve"} - {*offered}:
                yield SubmissionMustFail(Round, answers | {"action": action})
        urn = [action for action in offered for _ in range(WEIGHTS[action])]
        action = str(rng.choice(urn))
        yield Round, answers | {"action": action}
        if self.is_on(Appeal):
            yield Appeal, {"appealed": bool(rng.random() < 0.5)}
        charts = 0 if action == "stop" else CHARTS[self.config["charts"]]
        expect(self.html.count('class="flow"'), charts)
        if self.is_on(Closing):
            yield Closing
