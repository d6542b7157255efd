"""What the apps' bots share. `otree test` plays every case; `loanlab rehearse` only the first."""

from importlib import import_module
from typing import Any

import numpy as np
import otree.bots.bot
from otree import settings
from otree.bots.bot import ParticipantBot, PlayerBot, Submission
from otree.common import expand_choice_tuples
from sqlalchemy import Boolean, Integer

from loanlab.core.draws import Stream
from loanlab.core.questionnaire import Scale
from loanlab.web.bot_client import BotClient
from loanlab.web.cells import config_of, design_for, luck
from loanlab.web.corrections.patching import replace

_check_html: Any = ParticipantBot.assert_html_ok
_checked_forms: set[tuple[str, ...]] = set()


def _check_html_once(bot: Any, submission: Submission) -> None:
    """Parsing a page to find its fields is slow, so only a session's first bot there does it."""
    form = (bot.session_code, bot.path.rpartition("/")[2], *submission.post_data)
    if form not in _checked_forms:
        _check_html(bot, submission)
        _checked_forms.add(form)


replace(ParticipantBot, "assert_html_ok", _check_html_once)
replace(ParticipantBot, "load_client", lambda bot: setattr(bot, "_client", BotClient()))
replace(otree.bots.bot, "normalize_html_whitespace", lambda html: " ".join(html.split()))
if hasattr(settings, "RECORDING"):  # in the copy that `loanlab packet` makes
    import_module("loanlab.web.recording").install()


class StudyBot(PlayerBot):
    """`careless` bots make mistakes, and send forms that must be refused."""

    participant_bot: Any  # set by oTree
    cases = getattr(settings, "BOT_CASES", ["attentive", "careless", "declines", "withdraws"])

    @property
    def config(self) -> dict[str, Any]:
        """The session's config, with the levels of this bot's cell."""
        return config_of(self.participant)

    def rate_scales(self) -> dict[str, int]:
        """Answers for the page of the declared scales."""
        rng, scales = self.rng(), design_for(self.participant).scales
        return {name: answer for scale in scales for name, answer in rate(scale, rng).items()}

    def is_on(self, page: type) -> bool:
        return f"/{page.__name__}/" in self.participant_bot.path

    def rng(self) -> np.random.Generator:
        """Seeded by the session, the participant and the page that is open."""
        page_index = int(self.participant_bot.path.rpartition("/")[2])
        return luck(self.participant, Stream.BOT, page_index)


def pick(options: Any, rng: np.random.Generator) -> Any:
    return list(options)[rng.integers(len(options))]


def rate(scale: Scale, rng: np.random.Generator) -> dict[str, int]:
    """Answers that scatter round one opinion, as a person's do."""
    opinion, answers = rng.normal(0.55, 0.2), {}
    for item in scale.items:
        steps = len(item.labels) - 1
        agreement = 1 + round(steps * min(max(rng.normal(opinion, 0.175), 0), 1))
        answers[item.name] = item.points(agreement)
    return answers


def any_answers(player: Any, names: list[str], rng: np.random.Generator) -> dict[str, Any]:
    """A valid answer for each field, so that bots also pass a question that a researcher adds."""
    answers = {}
    for name in names:
        field = getattr(type(player), name)
        lowest, highest = field.form_props.get("min") or 0, field.form_props.get("max")
        if choices := expand_choice_tuples(field.form_props.get("choices")):
            answers[name] = pick(choices, rng)[0]
        elif isinstance(field.type, Boolean):
            answers[name] = pick([False, True], rng)
        elif isinstance(field.type, Integer) and highest is not None:
            answers[name] = int(rng.integers(lowest, highest + 1))
        else:
            answers[name] = lowest
    return answers
