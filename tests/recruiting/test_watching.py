import re
from dataclasses import replace

from loanlab.core.study import Ending, Study
from loanlab.loan.survey import ATTENTION_ANSWER
from loanlab.recruiting.watching import Attendee, summarize
from loanlab.shortlisting.tasks import RATINGS, SECOND_ANSWER
from tests.support.visitor import Visitor

FINISHER = Attendee(2, Ending.FINISHED, 0, 1800, 300, "Fair AI, red", 1, frozenset())


def report(server, session):
    page = server.admin().get(f"{server.url}/AdminReport/{session.code}")
    assert page.ok
    return " ".join(re.sub(r"<[^>]+>", " ", page.text.partition('class="watch"')[2]).split())


def test_the_report_counts_each_step_and_flag(server):
    session = server.create_session("study3_fair", 6, max_rounds=1)
    careless = Visitor(session.link).submit(reference="spam").go_to("Attitudes")
    careless.submit(attention_check=1).go_to("Comment").submit(comment_pastes=1, comment_keys=2)
    Visitor(session.link).go_to("Round")
    Visitor(session.link).submit(consented="False")
    Visitor(session.link)
    text = report(server, session)
    for line in (
        "Arrived 4 100% Began the tutorial 2 50%",
        "Began the game 2 50% Began the survey 1 25%",
        "Finished 1 25% Under way 2 50% Left 0 0% Declined 1 25%",
        "Fair AI, female 2 1 1 0 0%",
        "Attempts at the quiz 1 2 100%",
        "Usable 0 0% Filled in the honeypot 1 100%",
        "Pasted into the free text 1",
        "Money owed $3.95",
    ):
        assert line in text


def test_the_report_on_shortlisting_has_its_arms_and_its_attention_check(server):
    session = server.create_session("shortlisting")
    assert "0 arrived, 4 places" in report(server, session)
    for answer in (SECOND_ANSWER, 1):
        visitor = Visitor(session.link).go_to("Task")
        ratings = {item.name: 3 for item in RATINGS}
        while 'name="attention_check"' not in visitor.html:
            visitor.submit(**ratings)
        visitor.submit(**ratings, attention_check=ATTENTION_ANSWER, attention_check_2=answer)
        while visitor.page == "Task":
            visitor.submit(**ratings)
        visitor.go_to("Payment")
    text = report(server, session)
    assert (
        "Began the shortlisting 2" in text and "Usable 1 50% Failed the attention check 1" in text
    )
    assert "AI favors female applicants 1 1 0 0" in text


def test_hourly_pay_comes_from_the_median_time_and_warns_under_the_floor():
    people = [replace(FINISHER, total_seconds=seconds) for seconds in (600, 1800, 90_000)]
    shown = summarize(people, Study(platform="prolific", participation_fee=3.6), [], [])
    assert [shown[name] for name in ("median_time", "hourly", "hourly_base", "is_underpaying")] == [
        "30.0 min",
        "$13.20",
        "$7.20",
        True,
    ]
    assert sum(bar.people for bar in shown["times"]) == 3


def test_the_arms_show_dropout_and_nothing_that_follows_from_choices():
    quiet = replace(FINISHER, ending=None, bonus_cents=0, quiet_seconds=3600)
    [arm] = summarize([FINISHER, quiet], Study(), [], [])["arms"]
    richer = replace(FINISHER, bonus_cents=440, total_seconds=60)
    assert arm["dropout"] == "50%"
    assert summarize([richer, quiet], Study(), [], [])["arms"] == [arm]
