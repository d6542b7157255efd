"""Prolific's links, its completion codes, and the study definition for its CLI."""

import re
from enum import StrEnum
from typing import Any
from urllib.parse import urlsplit

from loanlab.core.config import Config
from loanlab.core.errors import LoanlabError
from loanlab.core.study import Ending, Study
from loanlab.loan.procedure import Procedure
from loanlab.recruiting import terms

PARTICIPANT_ID = re.compile(r"[0-9a-f]{24}", re.IGNORECASE | re.ASCII)
COMPLETION_ADDRESS = "https://app.prolific.com/submissions/complete?cc="
LINK_PARAMETERS = "&".join(
    name + "={{%" + name + "%}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
)


class Exit(StrEnum):
    """Each way back to Prolific. Its completion code is the config key `prolific_code_NAME`."""

    FINISHED = "finished"
    WITHDREW = "withdrew"
    DECLINED = "declined"
    FAILED_QUIZ = "failed_quiz"
    REPEAT = "repeat"
    FULL = "full"
    CLOSED = "closed"

    @property
    def key(self) -> str:
        return f"prolific_code_{self}"

    def code(self, study: Study) -> str:
        own: str = getattr(study, self.key)
        return Exit.FULL.code(study) if self == Exit.CLOSED and not own else own


def _return(reason: str) -> dict[str, str]:
    return {"action": "REQUEST_RETURN", "return_reason": reason}


# Prolific's type of each code, and what Prolific does when it is submitted.
_HANDLING = {
    Exit.FINISHED: ("COMPLETED", {"action": "MANUALLY_REVIEW"}),
    Exit.WITHDREW: ("OTHER", {"action": "AUTOMATICALLY_APPROVE"}),
    Exit.DECLINED: ("NO_CONSENT", _return("You chose not to take part.")),
    Exit.FAILED_QUIZ: ("OTHER", _return("The comprehension quiz had no attempts left.")),
    Exit.REPEAT: ("OTHER", _return("You have already taken part in a related study.")),
    Exit.FULL: ("OTHER", _return("The study was full.")),
    Exit.CLOSED: ("OTHER", _return("The study had closed.")),
}


def exit_for(ending: Ending, withdrawn: bool) -> Exit:
    """Withdrawing changes no pay, so only a finisher gets the code that approves."""
    return Exit.WITHDREW if withdrawn and ending == Ending.FINISHED else Exit(ending)


def possible_exits(config: Config) -> list[Exit]:
    """The exits that need a code of their own."""
    can_fail = (
        "tutorial" in config["app_sequence"] and Procedure.from_config(config).max_quiz_attempts
    )
    is_needed = {Exit.FAILED_QUIZ: can_fail, Exit.CLOSED: config.get(Exit.CLOSED.key)}
    return [way for way in Exit if is_needed.get(way, True)]


def study_definition(config: Config, link: str, places: int) -> dict[str, Any]:
    """The template that `prolific study create -t FILE` takes, for a session's join link."""
    address = urlsplit(link.strip())
    if not re.search(r"/(join|room)/\w+$", address.path):
        raise LoanlabError(
            f"{link!r} is not a session-wide link, such as https://example.org/join/abcd1234. "
            "Copy it from the session's Links tab"
        )
    if address.scheme != "https":
        raise LoanlabError(
            f"{link!r} does not start with https://. Participants need your server's public address"
        )
    study = Study.from_config(config)
    return {
        "name": terms.TITLE,
        "internal_name": config["name"],
        "description": terms.description(config),
        "external_study_url": address._replace(query=LINK_PARAMETERS, fragment="").geturl(),
        "prolific_id_option": "url_parameters",
        "completion_codes": [
            {"code": way.code(study), "code_type": kind, "actions": [action]}
            for way, (kind, action) in _HANDLING.items()
            if way in possible_exits(config)
        ],
        "total_available_places": places,
        "estimated_completion_time": study.expected_minutes,
        "reward": study.base_pay_cents(Ending.FINISHED),
        "device_compatibility": ["desktop", "tablet", "mobile"],
        "filters": [
            {"filter_id": "current-country-of-residence", "selected_values": ["1"]},  # the US
            {"filter_id": "approval_rate", "selected_range": {"lower": 95, "upper": 100}},
        ],
    }
