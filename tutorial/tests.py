from otree.api import SubmissionMustFail, expect

from loanlab.api import StudyBot, any_answers, lessons, pick
from tutorial import ChartGuide, Instructions, Persona, Practice, Profile, Quiz


class PlayerBot(StudyBot):
    def play_round(self):
        if not self.is_on(Persona):
            return
        careless, rng = self.case == "careless", self.rng()
        nickname, asked = f"Bot {rng.integers(1000)}", Persona.get_form_fields(self.player)
        free = [name for name in asked if careless or name != "gender"]
        persona = any_answers(self.player, free, rng) | {"nickname": nickname}
        if "gender" in asked and not careless:
            persona["gender"] = pick(["male", "female"], rng)
        if careless:
            yield SubmissionMustFail(Persona, persona | {"nickname": "\0"})
        yield Persona, persona
        expect(persona["nickname"], "in", self.html)
        yield from (Profile, Instructions, Practice)
        if self.is_on(ChartGuide):
            yield ChartGuide

        quiz = lessons.questions(self.player)
        right = {asked.name: asked.answer for asked in quiz}
        for attempt, asked in enumerate(quiz[:2] if careless else [], start=1):
            wrong = right | {asked.name: pick(sorted(asked.options.keys() - {asked.answer}), rng)}
            if attempt == self.config["max_quiz_attempts"]:
                yield Quiz, wrong
                return
            yield SubmissionMustFail(Quiz, wrong)
            expect(f'<a href="#{asked.name}">', "in", self.html)
        yield Quiz, right
