"""The settings of a HIT. oTree publishes it and pays the workers."""

from typing import Any

from loanlab.core.config import Config
from loanlab.core.study import Study
from loanlab.recruiting import terms

# Gemalmaz and Yin's: US workers with 95% of their HITs approved, and at least 1,000.
QUALIFICATIONS: list[dict[str, Any]] = [
    {
        "QualificationTypeId": "00000000000000000071",
        "Comparator": "EqualTo",
        "LocaleValues": [{"Country": "US"}],
    },
    {
        "QualificationTypeId": "000000000000000000L0",
        "Comparator": "GreaterThanOrEqualTo",
        "IntegerValues": [95],
    },
    {
        "QualificationTypeId": "00000000000000000040",
        "Comparator": "GreaterThanOrEqualTo",
        "IntegerValues": [1000],
    },
]

HIT_SETTINGS = {
    "title": terms.TITLE,
    "keywords": "study, survey, decisions",
    "template": "loanlab/hit.html",
    "frame_height": 500,
    "minutes_allotted_per_assignment": 120,
    "expiration_hours": 7 * 24,
    "qualification_requirements": QUALIFICATIONS,
}


def hit_settings(config: Config) -> dict[str, Any]:
    """The config's `mturk_hit_settings`, with this session's pay, country and rule on repeats."""
    settings = {"description": terms.description(config), **config["mturk_hit_settings"]}
    settings["title"] = terms.in_listing(config, settings.get("title", terms.TITLE))
    study = Study.from_config(config)
    in_country = QUALIFICATIONS[0] | {"LocaleValues": [{"Country": study.country}]}
    settings["qualification_requirements"] = [
        in_country if required == QUALIFICATIONS[0] else required
        for required in settings.get("qualification_requirements", [])
    ]
    if qualification := study.mturk_qualification_id:
        is_new = {
            "QualificationTypeId": qualification,
            "Comparator": "DoesNotExist",
            "ActionsGuarded": "DiscoverPreviewAndAccept",
        }
        settings["grant_qualification_id"] = qualification
        settings["qualification_requirements"] = [*settings["qualification_requirements"], is_new]
    return settings
