from otree.api import expect

from debrief import Debrief, Payment
from loanlab.api import StudyBot


class PlayerBot(StudyBot):
    def play_round(self):
        if self.is_on(Debrief):
            yield Debrief, {"withdrawn": self.case == "withdraws"}
        expect(self.is_on(Payment), True)
