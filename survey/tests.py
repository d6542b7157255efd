from otree.api import SubmissionMustFail, expect

from loanlab.api import StudyBot, any_answers, pick, rate, survey
from survey import AboutYou, Attitudes, Comment, Fairness, Permission, Scales

REASONS = [
    "my score decided most of my loans",
    "the two groups' charts looked different to me",
    "people with high scores were sometimes denied",
    "it never told me why it decided as it did",
    "trying to improve seemed to pay off",
    "both groups were approved about as often",
]


class PlayerBot(StudyBot):
    def play_round(self):
        if not any(map(self.is_on, (Permission, AboutYou, Attitudes))):
            return
        careless, rng = self.case == "careless", self.rng()
        if self.is_on(Permission):
            yield Permission, {"sensitive_consent": not careless}
        if self.is_on(AboutYou):
            yield AboutYou, any_answers(self.player, AboutYou.get_form_fields(self.player), rng)

        attitudes = any_answers(self.player, Attitudes.form_fields, rng)
        for scale in (survey.SENSITIVITY, survey.RISK, survey.EMPATHY):
            attitudes |= rate(scale, rng)
        attitudes["attention_check"] = survey.ATTENTION_ANSWER + careless
        if careless:
            yield SubmissionMustFail(Attitudes, attitudes | {"risk_1": 6})
        yield Attitudes, attitudes

        fairness = any_answers(self.player, Fairness.form_fields, rng) | rate(survey.FAIRNESS, rng)
        yield Fairness, fairness
        if self.is_on(Scales):
            yield Scales, self.rate_scales()
        is_low = survey.FAIRNESS.score(fairness) < self.config["fairness_cutoff"]
        expect(self.player.comment_verdict, "unfair" if is_low else "fair")

        comment = f"Bot's synthetic answer {rng.integers(10**6)}: {pick(REASONS, rng)}."
        typing = {"comment_keys": len(comment), "comment_pastes": 0}
        yield Comment, {"fairness_comment": comment} | typing
