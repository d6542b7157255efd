"""The columns of the wide export that every experiment has. Each adds its own.

These declarations make the apps' fields, the synthetic export, the reader and the codebook.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from loanlab.core.questionnaire import AGREEMENT, Item, Question
from loanlab.core.study import Ending


@dataclass(frozen=True)
class Column:
    name: str
    type: type
    meaning: str
    values: Mapping[Any, str] = field(default_factory=dict)
    """What can be stored, with its label, where that is a closed list."""
    private: bool = False
    """Could identify someone, so it never goes into a public file."""


Columns = dict[str, Column]


def by_name(*columns: Column) -> Columns:
    return {column.name: column for column in columns}


def merged(*glossaries: Columns) -> Columns:
    """One glossary, in which a name that two of them use differently has both meanings."""
    found: Columns = {}
    for name, column in (entry for glossary in glossaries for entry in glossary.items()):
        first = found.get(name, column)
        meaning = first.meaning
        if column.meaning not in meaning:
            meaning += f" Or: {column.meaning}"
        values = {**column.values, **first.values}
        found[name] = Column(name, first.type, meaning, values, first.private or column.private)
    return found


def one_of(*values: str) -> dict[str, str]:
    return {str(value): str(value) for value in values}


def answer_to(asked: Question | Item) -> Column:
    if isinstance(asked, Question):
        return Column(asked.name, str, asked.text, asked.options)
    return Column(asked.name, int, asked.text, AGREEMENT)


def player_column(app: str, name: str, round_number: int = 1) -> str:
    """The header of a player field in the wide export."""
    return f"{app}.{round_number}.player.{name}"


# participant.NAME: oTree's own, in its order.
OTREE_PARTICIPANT = by_name(
    Column("id_in_session", int, "The participant's slot in the session."),
    Column("code", str, "oTree's code for the participant.", private=True),
    Column("label", str, "The platform's ID for the person.", private=True),
    Column("_is_bot", bool, "1 in rehearsed and synthetic data."),
    Column("_index_in_pages", int, "The page reached, counted from 1."),
    Column("_max_page_index", int, "The number of pages in the session."),
    Column("_current_app_name", str, "The app reached."),
    Column("_current_page_name", str, "The page reached."),
    Column("time_started_utc", str, "When the person arrived.", private=True),
    Column("visited", bool, "0 for a slot that nobody used."),
    Column("mturk_worker_id", str, "MTurk's ID for the person.", private=True),
    Column("mturk_assignment_id", str, "MTurk's ID for the assignment.", private=True),
    Column("payoff", float, "The bonus, in the session's currency."),
)

# participant.NAME: ours.
PARTICIPANT = by_name(
    Column("ending", str, "How the study ended. Empty for those who left.", one_of(*Ending)),
    Column("total_seconds", float, "Seconds from arriving to that ending."),
    Column("prolific_study_id", str, "Prolific's ID for the study.", private=True),
    Column("prolific_session_id", str, "Prolific's ID for the submission.", private=True),
    Column("completion_code", str, "The code that a paid ending shows.", private=True),
    Column("wording", str, "A hash of the wording of the pages that were shown."),
    Column("submission_status", str, "Prolific's status for the submission, in lower case."),
    Column("bonus_status", str, "How far the Prolific tab has come with the bonus.", private=True),
)
ENDING, STATUS = "participant.ending", "participant.submission_status"

# session.NAME: oTree's own. Each config key follows as session.config.KEY.
OTREE_SESSION = by_name(
    Column("code", str, "oTree's code for the session.", private=True),
    Column("label", str, "The researcher's label for the session.", private=True),
    Column("mturk_HITId", str, "MTurk's ID for the HIT.", private=True),
    Column("mturk_HITGroupId", str, "MTurk's ID for the HIT's group.", private=True),
    Column("comment", str, "The researcher's comment on the session.", private=True),
    Column("is_demo", bool, "1 for a session started from the admin's Demo page."),
)

# APP.ROUND.player.NAME, for each app in turn.
CONSENT = by_name(
    Column("consented", bool, "1 agreed, 0 declined."),
    Column("answered_utc", str, "When they agreed or declined.", private=True),
    Column("text_sha256", str, "The hash of the consent text that was shown."),
    Column("honeypot_filled", bool, "Something filled in the field that people cannot see."),
    Column(
        "recaptcha_status",
        str,
        "reCAPTCHA's verdict. Only `failed` excludes.",
        one_of("off", "passed", "failed", "unavailable"),
    ),
    Column("recaptcha_score", float, "reCAPTCHA's score, from 0 (a bot) to 1."),
)

DEBRIEF = by_name(
    Column("withdrawn", bool, "1 withdrew their data. Empty if the debrief was never submitted."),
)
