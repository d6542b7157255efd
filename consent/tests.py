from otree.api import SubmissionMustFail

from consent import Consent
from loanlab.api import StudyBot


class PlayerBot(StudyBot):
    def play_round(self):
        if self.case == "careless":
            yield SubmissionMustFail(Consent, {})
        yield Consent, {"consented": self.case != "declines"}
