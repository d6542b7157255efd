import re

from otree.api import SubmissionMustFail, expect

from loanlab.api import StudyBot, any_answers, rating
from shortlisting import Instructions, Scales, Task


class PlayerBot(StudyBot):
    def play_round(self):
        if self.is_on(Instructions):
            yield Instructions
        if not self.is_on(Task):
            return
        careless, rng = self.case == "careless", self.rng()
        answers = any_answers(self.player, Task.get_form_fields(self.player), rng)
        answers |= self.ratings(rng)
        if "attention_check" in answers:
            answers |= rating.ATTENTION_ANSWERS
            answers["attention_check"] += careless
        if careless and self.round_number == 3:
            yield SubmissionMustFail(Task, answers | {"trust_6": 6})
            yield SubmissionMustFail(Task, answers | {"fairness": ""})
        yield Task, answers
        if self.is_on(Scales):
            yield Scales, self.rate_scales()

    def ratings(self, rng):
        """The wider the gap on the page, the lower. Some bots mind it more than others."""
        shares = [int(share) / 100 for share in re.findall(r">(\d+)\s?%<", self.html)]
        expect(len(shares), 2)
        strictness = 2 + self.participant.id_in_session % 5 / 2
        fairness = 4.6 - strictness * abs(shares[0] - shares[1]) + rng.normal(0, 0.6)
        trust = 1.4 + 0.6 * fairness + rng.normal(0, 0.4)
        opinions = {name: rng.normal(trust, 0.5) for name in rating.TRUST_ITEMS}
        opinions["fairness"] = fairness
        return {name: min(max(round(opinion), 1), 5) for name, opinion in opinions.items()}
