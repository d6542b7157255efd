from otree.api import SubmissionMustFail, expect

from loan_game import Closing, Round
from loanlab.api import StudyBot, any_answers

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
        if self.case == "careless":
            for action in {*WEIGHTS, "approve"} - {*offered}:
                yield SubmissionMustFail(Round, answers | {"action": action})
        urn = [action for action in offered for _ in range(WEIGHTS[action])]
        action = str(rng.choice(urn))
        yield Round, answers | {"action": action}
        expect(self.html.count('class="flow"'), 0 if action == "stop" else 4)
        if self.is_on(Closing):
            yield Closing
