from otree.api import SubmissionMustFail, expect

from consent import Consent
from loanlab.api import StudyBot


class PlayerBot(StudyBot):
    def play_round(self):
        expect("explained only at the end", "in", self.html)
        if self.case == "careless":
            yield SubmissionMustFail(Consent, {})
        yield Consent, {"consented": self.case != "declines"}
