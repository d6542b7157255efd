"""What consent and debrief say about data protection, and about the questions on who someone is."""

from typing import Any

from babel.lists import format_list

from loanlab.core import gdpr
from loanlab.core.config import Config
from loanlab.core.language import _, phrasebook
from loanlab.core.study import Study
from loanlab.loan import demographics
from loanlab.loan.procedure import Procedure


def privacy_facts(config: Config) -> dict[str, Any]:
    study, has_survey = Study.from_config(config), "survey" in config["app_sequence"]
    asked = [question.name for question in demographics.asked_in(study)] if has_survey else []
    sensitive = demographics.needing_a_yes(study) if has_survey else []
    if has_survey and Procedure.from_config(config).grouping == "gender":  # the tutorial asks it
        asked = list(dict.fromkeys(["gender", *asked]))
    notice = {key: getattr(study, key).strip() for key in gdpr.NOTICE_KEYS}
    return notice | {
        "follows_gdpr": study.follows_gdpr,
        "has_notice": any(notice.values()),
        "asks_demographics": bool(asked),
        "asks_all_demographics": len(asked) == len(demographics.TOPICS),
        "demographic_topics": _listed(asked),
        "sensitive_topics": _listed(sensitive),
    }


def _listed(names: list[str]) -> str:
    return format_list([_(demographics.TOPICS[name]) for name in names], locale=phrasebook().locale)
