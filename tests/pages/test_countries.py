"""Consent and the questions about people follow `country`, `demographics` and the GDPR's keys."""

import re

import pytest

import settings
from loanlab.core.errors import ConfigError
from loanlab.core.gdpr import NOTICE_KEYS
from loanlab.experiments import check_config
from loanlab.loan.demographics import TOPICS
from loanlab.recruiting.launch import launch_problems
from tests.support.visitor import Visitor

NOTICE = {
    "data_controller": "Example <b>University</b>",
    "data_protection_contact": "dpo@example.org",
    "legal_basis": "your consent",
    "data_retention": "10 years",
}


def start(server, config="study1", **changes):
    short = {} if config == "shortlisting" else {"max_rounds": 1}
    session = server.create_session(config, 1, **short | changes)
    return session, Visitor(session.link)


def words(visitor):
    return " ".join(visitor.html.split())


def asked(visitor):
    return [
        name for name in TOPICS if re.search(f'<(input|select)[^>]* name="{name}"', visitor.html)
    ]


def answer(session, visitor, name):
    return session.row(visitor)[f"survey.1.player.{name}"]


def test_the_us_has_every_question_and_no_notice(server):
    _, visitor = start(server)
    assert "Data protection" not in visitor.html
    assert "your gender, race and politics" in words(visitor)
    assert asked(visitor.go_to("AboutYou")) == list(TOPICS)
    assert "Survey · 1 of 4" in visitor.html


@pytest.mark.parametrize("config", ["study1", "shortlisting"])
def test_consent_gives_the_notice_and_the_rights(server, config):
    text = words(start(server, config, country="IE", **NOTICE)[1])
    assert "Example &lt;b&gt;University" in text
    for said in ("dpo@example.org", "your consent<", "10 years", "a copy", "erase", "complain"):
        assert said in text
    assert ("separate yes" in text) == (config == "study1")


@pytest.mark.parametrize(
    ("country", "needs"), [("DE", 1), ("NO", 1), ("GB", 1), ("CH", 1), ("CA", 0)]
)
def test_check_asks_for_the_notice_where_the_country_needs_it(country, needs):
    def missing(**keys):
        problems = " ".join(launch_problems(settings.SESSION_CONFIGS[0] | settings.DEFAULTS | keys))
        return [key for key in NOTICE_KEYS if f"Set {key}: under the GDPR" in problems]

    assert missing(country=country) == list(NOTICE_KEYS) * needs
    assert missing(country=country, **NOTICE) == []
    assert len(missing(country=country, legal_basis="your consent")) == 3


def test_a_paid_session_is_refused_without_the_notice(server):
    refusal = server.request_session("study1", platform="prolific", country="GB")
    assert "Set data_retention" in refusal.text


def test_race_and_politics_are_asked_only_after_a_yes_which_changes_no_pay(server):
    paid = []
    for agrees, sensitive in ((True, ["race", "political_view"]), (False, [])):
        session, visitor = start(server, country="IE", seed="1", **NOTICE)
        visitor.go_to("Permission").submit(sensitive_consent=agrees)
        assert asked(visitor) == ["gender", "age", *sensitive, "education"]
        visitor.go_to("Payment")  # with an answer to every question, asked or not
        assert answer(session, visitor, "sensitive_consent") == str(int(agrees))
        stored = [name for name in TOPICS if answer(session, visitor, name)]
        assert stored == ["gender", "age", *sensitive, "education"]
        paid.append(session.row(visitor)["participant.payoff"])
    assert paid[0] == paid[1]


def test_a_no_from_a_second_tab_deletes_the_sensitive_answers(server):
    session, visitor = start(server, **NOTICE)
    other_tab = visitor.go_to("Permission").url
    visitor.submit(sensitive_consent=True).submit()
    assert answer(session, visitor, "party")
    visitor.post(other_tab, sensitive_consent=False)
    kept = [name for name in TOPICS if answer(session, visitor, name)]
    assert kept == ["gender", "age", "state", "education"]
    assert answer(session, visitor, "sensitive_consent") == "0"


def test_options_are_reworded_abroad_and_store_the_same(server):
    session, visitor = start(server, country="AU")
    visitor.go_to("AboutYou")
    assert "> Very progressive<" in visitor.html
    assert "> Associate degree<" not in visitor.html
    assert answer(session, visitor.submit(), "political_view") == "Very liberal"
    assert "> Very liberal<" in start(server)[1].go_to("AboutYou").html


def test_consent_and_the_survey_follow_the_chosen_demographics(server):
    _, visitor = start(server, country="IE", demographics="Education,age", **NOTICE)
    assert "answer each: your age and your education." in words(visitor)
    assert "separate yes" not in visitor.html
    assert asked(visitor.go_to("AboutYou")) == ["age", "education"]

    _, visitor = start(server, demographics="none")
    assert "We ask about" not in visitor.html
    assert "Answers about who you are" not in visitor.html
    assert "Survey · 1 of 3" in visitor.go_to("Attitudes").html

    _, visitor = start(server, "study3", demographics="none")
    assert "answer each: your gender." in words(visitor)


def test_a_no_that_leaves_nothing_to_ask_skips_the_page(server):
    _, visitor = start(server, country="IE", demographics="race", **NOTICE)
    assert visitor.go_to("Permission").submit(sensitive_consent=False).page == "Attitudes"


@pytest.mark.parametrize("typed", ["age, religion", "", "all, none"])
def test_unknown_demographics_are_refused(typed):
    with pytest.raises(ConfigError, match="all, none, or some of gender, age"):
        check_config(settings.SESSION_CONFIGS[0] | {"demographics": typed})
