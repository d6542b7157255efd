"""Which questions about themselves people are asked, by `demographics` and `country`."""

from dataclasses import replace

from loanlab.core.errors import ConfigError
from loanlab.core.language import N_
from loanlab.core.questionnaire import Question
from loanlab.core.study import Study
from loanlab.loan import survey

US_ONLY = (survey.STATE, survey.PARTY)
# The GDPR's "special categories", which need a yes of their own.
SENSITIVE = (survey.RACE, survey.PARTY, survey.POLITICAL_VIEW)
TOPICS = {
    "gender": N_("your gender"),
    "age": N_("your age"),
    "race": N_("your race or ethnicity"),
    "state": N_("the state that you live in"),
    "party": N_("your political party"),
    "political_view": N_("your political view"),
    "education": N_("your education"),
}
# The options that only an American would know, or that mean something else abroad.
_ABROAD = {
    "American Indian or Alaskan Native": N_("Indigenous"),
    "Black or African American": N_("Black"),
    "White / Caucasian": N_("White"),
    "Very liberal": N_("Very progressive"),
    "Liberal": N_("Progressive"),
    "Somewhat liberal": N_("Somewhat progressive"),
    "Nursery school to 8th grade": N_("School up to about age 14"),
    "Some high school, no diploma": N_("Some secondary school, no certificate"),
    "High school graduate, diploma or the equivalent (for example: GED)": N_(
        "Secondary school certificate"
    ),
    "Some college credit, no degree": N_("Some university, no degree"),
    "Associate degree": N_("Short university degree (about two years)"),
}


def asked_in(study: Study) -> list[Question]:
    """As they are shown. What each option stores is the same in every country."""
    names = _chosen_names(study.demographics)
    chosen = [question for question in survey.DEMOGRAPHICS if question.name in names]
    if study.country == "US":
        return chosen
    return [_for_abroad(question) for question in chosen if question not in US_ONLY]


def needing_a_yes(study: Study) -> list[str]:
    """The names of those that are asked only after a separate yes."""
    sensitive = {question.name for question in SENSITIVE} if study.follows_gdpr else ()
    return [question.name for question in asked_in(study) if question.name in sensitive]


def _chosen_names(demographics: str) -> list[str]:
    names = demographics.lower().replace(",", " ").split()
    if names == ["all"]:
        return list(TOPICS)
    if names != ["none"] and (not names or set(names) - TOPICS.keys()):
        raise ConfigError(
            f"demographics cannot be {demographics!r:.60}: it should be all, none, "
            f"or some of {', '.join(TOPICS)}"
        )
    return names


def _for_abroad(question: Question) -> Question:
    options = {stored: _ABROAD.get(label, label) for stored, label in question.options.items()}
    return replace(question, options=options)
