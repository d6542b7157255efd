"""The definition of a draft study on Prolific, and whom it must not invite."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from loanlab.core.config import Config
from loanlab.core.errors import LoanlabError
from loanlab.core.study import Ending, Study
from loanlab.files import wide
from loanlab.files.sheets import Sheet
from loanlab.recruiting import terms
from loanlab.recruiting.prolific import PARTICIPANT_ID, Exit, possible_exits

LINK_PARAMETERS = "&".join(
    name + "={{%" + name + "%}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
)
COUNTRY_FILTER = "current-country-of-residence"
# Prolific numbers the choices of a filter. These are the countries where most of its people live.
COUNTRY_CHOICES = {
    "GB": 0, "US": 1, "IE": 2, "DE": 3, "FR": 4, "ES": 5, "AU": 19, "AT": 20, "BE": 27, "CA": 45,
    "CL": 50, "CZ": 65, "DK": 66, "EE": 75, "FI": 80, "GR": 89, "HU": 104, "IS": 105, "IL": 111,
    "IT": 112, "JP": 114, "KR": 120, "LV": 124, "LU": 131, "MX": 145, "NL": 158, "NZ": 160,
    "NO": 167, "PL": 178, "PT": 179, "SK": 203, "SI": 204, "ZA": 207, "SE": 215, "CH": 216,
}  # fmt: skip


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


class Earlier(NamedTuple):
    """Someone who took a related study, and would be turned away unpaid."""

    participant_id: str
    study_id: str


def study_definition(
    config: Config,
    link: str,
    places: int,
    earlier: Sequence[Earlier] = (),
    country_choice: str | None = None,
) -> dict[str, Any]:
    """What `prolific study create -t FILE` and the API take, for a session's join link.

    The API can tell the `country_choice` of any country.
    """
    study = Study.from_config(config)
    project = {"project": study.prolific_project} if study.prolific_project else {}
    return project | {
        "name": terms.in_listing(config, terms.TITLE),
        "internal_name": config["name"],
        "description": terms.description(config),
        "external_study_url": _study_address(link),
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
        "filters": _filters(country_choice or _known_choice(study.country), earlier),
    }


def earlier_participants(config: Config, exports: Iterable[Path]) -> list[Earlier]:
    """Those in these wide exports who have opened a session of the config's family."""
    found = []
    for sheet in map(wide.read_wide, exports):
        labels, studies, endings = (
            wide.texts(sheet, f"participant.{name}")
            for name in ("label", "prolific_study_id", "ending")
        )
        is_demo = wide.flags(sheet, "session.is_demo")
        found += [
            Earlier(labels[row].lower(), studies[row].lower())
            for row, is_related in enumerate(_in_family(sheet, config))
            if is_related and not is_demo[row] and endings[row] != Ending.DECLINED
            if PARTICIPANT_ID.fullmatch(labels[row])
        ]
    return found


def _in_family(sheet: Sheet, config: Config) -> list[bool]:
    """An export has no app_sequence, but a session's rows have round 1 of each of its apps."""
    firsts = (re.fullmatch(r"(\w+)\.1\.subsession\.round_number", name) for name in sheet.header)
    rounds = {first[1]: wide.texts(sheet, first[0]) for first in firsts if first}
    own_name = Study.from_config(config).study_family.strip().casefold()
    return [
        name.casefold() == own_name
        if name or own_name
        else {app for app, cells in rounds.items() if cells[row]} == set(config["app_sequence"])
        for row, name in enumerate(wide.texts(sheet, "session.config.study_family"))
    ]


def _study_address(link: str) -> str:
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
    return address._replace(query=LINK_PARAMETERS, fragment="").geturl()


def _known_choice(country: str) -> str:
    if country not in COUNTRY_CHOICES:
        raise LoanlabError(
            f"loanlab does not know Prolific's number for the country {country}. Add "
            "--set country=US to this command, and change the country in the draft on Prolific"
        )
    return str(COUNTRY_CHOICES[country])


def _filters(country_choice: str, earlier: Sequence[Earlier]) -> list[dict[str, Any]]:
    studies = {person.study_id for person in earlier}
    chosen = {
        COUNTRY_FILTER: [country_choice],
        "deception": ["0"],  # "Yes": they are willing to take a study that deceives
        "custom_blocklist": sorted({person.participant_id for person in earlier}),
        # This one also keeps out whoever takes those studies from now on.
        "previous_studies_blocklist": sorted(filter(PARTICIPANT_ID.fullmatch, studies)),
    }
    return [
        *({"filter_id": name, "selected_values": found} for name, found in chosen.items() if found),
        {"filter_id": "approval_rate", "selected_range": {"lower": 95, "upper": 100}},
    ]
