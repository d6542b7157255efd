"""Scripted takers are flagged, and nobody is flagged for how they give their answers."""

import pytest

from loanlab.core.signs import COLUMNS, rating_headers, signs_of
from loanlab.experiments import design_of
from loanlab.loan import survey
from loanlab.project import session_config
from loanlab.shortlisting.tasks import RATINGS
from tests.support.browser import PHONE, answer_with, open_tab, press
from tests.support.shortlisting import task_file
from tests.support.visitor import ANSWERS, Visitor, enter, page_name

ORDINARY = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0 Safari/537.36"
VARIED = ANSWERS | {
    "Task": {item.name: 1 + number % 5 for number, item in enumerate(RATINGS)}
    | {"attention_check": 2, "attention_check_2": 5}
}
ONWARD = "form button:not([type=button]):not([value=improve]):not([value=stop]):not([value=False])"


def signs_in(session):
    [row] = session.export()
    assert row["participant.ending"] == "finished"
    players = design_of(session_config(row["session.config.name"], {})).experiment.players
    columns = {
        header: column
        for header in row
        if (column := players.get(header.split(".")[0], {}).get(header.split(".")[-1]))
    }
    return set(signs_of(row, rating_headers(columns)))


def ordinary_tab(browser, **options):
    """One that does not say that a test drives it."""
    tab = open_tab(browser, user_agent=ORDINARY, **options)
    tab.add_init_script("Object.defineProperty(navigator, 'webdriver', {value: false})")
    return tab


def take_part(tab, session, answer_and_send, answers=VARIED):
    enter(tab, session.link)
    while (page := page_name(tab.url)) != "Payment":
        with tab.expect_navigation(url=lambda url, before=tab.url: url != before):
            answer_and_send(tab, answers.get(page, {}))
    assert tab.problems == []


def by_pointer(tab, answers):
    answer_with(tab, answers)
    tab.locator(ONWARD).click()


def by_keyboard(tab, answers):
    def tab_to(selector):
        for _ in range(80):
            if tab.locator(selector).and_(tab.locator(":focus")).count():
                return
            tab.keyboard.press("Tab")
        pytest.fail(f"the keyboard does not reach {selector}")

    names = tab.locator("form [required]").evaluate_all("all => all.map(each => each.name)")
    for name in dict.fromkeys(names):
        tab_to(f"[name={name}]")
        if option := tab.query_selector(f'[name={name}][value="{answers[name]}"]'):
            tab.keyboard.press("Space")
            while not option.is_checked():
                tab.keyboard.press("ArrowDown")
        elif tab.query_selector(f"select[name={name}]"):
            tab.keyboard.press("ArrowDown")
        else:
            tab.keyboard.type(answers[name])
    tab_to(ONWARD)
    tab.keyboard.press("Enter")


def by_touch(tab, answers):
    for name, value in answers.items():
        for option in tab.locator(f'[type=radio][name={name}][value="{value}"]').all():
            option.tap()
    tab.locator(ONWARD).tap()


def by_script_in_the_page(tab, answers):
    script = """([answers, onward]) => {
        const form = document.forms[0];
        for (const [name, value] of Object.entries(answers)) {
            if (form[name]) form[name].value = value;
        }
        for (const type of ["pointerdown", "keydown"]) dispatchEvent(new Event(type));
        document.querySelector(onward).click();
    }"""
    tab.evaluate(script, [answers, ONWARD])


@pytest.fixture
def loan(server):
    return server.create_session("study1", 1, max_rounds=1)


@pytest.fixture
def shortlisting(server, tmp_path):
    tasks = task_file(tmp_path / "tasks.csv", "0,10,20,5,10", "0.5,100,12,75,3")
    return server.create_session("shortlisting", 1, task_file=str(tasks))


def test_an_http_client_is_flagged_and_still_paid(loan):
    assert "$2.00" in Visitor(loan.link).go_to("Payment").html
    assert signs_in(loan) == {"too_fast", "automated"}


def test_a_script_inside_a_disguised_browser_is_flagged(browser, shortlisting):
    take_part(ordinary_tab(browser), shortlisting, by_script_in_the_page)
    assert signs_in(shortlisting) == {"too_fast", "no_input"}


def test_a_driven_browser_that_agrees_with_everything_is_flagged(browser, loan):
    agreeing = ANSWERS | {"Fairness": {item.name: 4 for item in survey.FAIRNESS.items}}
    take_part(open_tab(browser, user_agent=ORDINARY), loan, by_pointer, agreeing)
    assert signs_in(loan) == {"too_fast", "automated", "straight_lining"}


@pytest.mark.parametrize(
    ("study", "way", "options"),
    [
        ("loan", by_keyboard, {}),
        ("shortlisting", by_touch, {"viewport": PHONE, "has_touch": True, "is_mobile": True}),
        ("shortlisting", by_pointer, {"java_script_enabled": False}),
    ],
    ids=["keyboard", "touch", "no JavaScript"],
)
def test_no_way_of_input_is_flagged(request, browser, study, way, options):
    session = request.getfixturevalue(study)
    take_part(ordinary_tab(browser, **options), session, way)
    assert signs_in(session) <= {"too_fast"}  # as a test is
    assert session.export()[0]["participant.forms_without_input"] == "0"


def test_leaving_the_tab_is_counted_but_going_to_the_next_page_is_not(browser, shortlisting):
    tab = ordinary_tab(browser)
    tab.goto(Visitor(shortlisting.link).submit().url)
    press(tab, "Start the practice")
    # A browser without a window never hides a tab, so the test says that it has.
    tab.evaluate("""for (const value of [true, false, true, false]) {
        Object.defineProperty(document, "hidden", {value, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }""")
    answer_with(tab, VARIED["Task"])
    press(tab, "Next task")
    assert shortlisting.export()[0]["participant.tab_leaves"] == "2"


def test_nothing_is_recorded_of_someone_who_declines(loan):
    Visitor(loan.link).submit(consented="False", _had_input=0, _webdriver=1)
    assert {loan.export()[0][f"participant.{name}"] for name in COLUMNS} == {""}


@pytest.mark.parametrize("leaves", ["", "-3", "1e9", "²", "9" * 5000])
def test_a_sign_that_cannot_be_read_costs_no_answer(loan, leaves):
    assert Visitor(loan.link).submit().submit(_tab_leaves=leaves).page == "Profile"
    assert loan.export()[0]["participant.tab_leaves"] == "0"
