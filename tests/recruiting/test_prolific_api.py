from dataclasses import replace

import pytest

from loanlab.core.money import Money
from loanlab.project import session_config
from loanlab.recruiting.desk.publishing import projects
from loanlab.recruiting.draft import Earlier, study_definition
from loanlab.recruiting.prolific_api import Connection, InDoubtError, Prolific, ProlificError
from loanlab.recruiting.prolific_api.replies import BonusOrder
from tests.support import prolific as support
from tests.support.paying import pid
from tests.support.prolific import PROJECT, ROUTES, TOKEN, ProlificStandIn
from tests.support.recruits import PROLIFIC, STUDY_ID

DOLLARS = Money("USD")
DEFINITION = study_definition(
    session_config("study1", PROLIFIC), "https://example.org/join/a", 5, [Earlier(pid(9), STUDY_ID)]
)


@pytest.fixture
def stand_in():
    with ProlificStandIn() as running:
        yield running


@pytest.fixture
def connection(stand_in):
    return Connection(TOKEN, stand_in.url, waits=(0, 0))


@pytest.fixture
def prolific(connection):
    return Prolific(connection)


def test_a_study_goes_from_its_draft_to_its_bonuses(stand_in, prolific):
    [workspace] = prolific.workspaces()
    [project] = prolific.projects(workspace.id)
    assert prolific.balance(workspace.id).currency_code == "USD"
    assert prolific.price_cents(400, 5) == 2667
    assert [prolific.country_choice(country) for country in ("BR", "CZ")] == ["37", "65"]
    study = prolific.draft(DEFINITION, project.id, "abc").id
    for action, status in (("PUBLISH", "ACTIVE"), ("PUBLISH", "ACTIVE"), ("PAUSE", "PAUSED")):
        prolific.transition(study, action)
        assert prolific.study(study).status == status
    prolific.set_places(study, 7)
    assert prolific.study(study).total_available_places == 7

    finished, left = stand_in.submit(study, pid(1), code="c1"), stand_in.submit(study, pid(2))
    prolific.approve([finished])
    prolific.request_return(left, "You did not finish.")
    prolific.message(study, [pid(2)], "The debrief.")
    first, second = prolific.submissions(study)
    assert first.submission == (finished, pid(1), "approved", "C1") and second.return_requested
    order = prolific.order_bonuses(study, {pid(1): 425}, DOLLARS)
    assert (order.total_amount, prolific.paid_cents(finished)) == (567, [])
    prolific.pay(order)
    assert prolific.paid_cents(finished) == [425] and stand_in.messages == [
        (pid(2), "The debrief.")
    ]
    assert set(stand_in.calls) == {route.__name__ for route in ROUTES.values()}


@pytest.mark.parametrize("count", [0, 1, 200, 201])
def test_every_page_of_submissions_is_read(stand_in, prolific, count):
    ids = [stand_in.submit(STUDY_ID, pid(number)) for number in range(count)]
    for stand_in.paging in ("links", "404", "empty page", "none"):
        assert [found.id for found in prolific.submissions(STUDY_ID)] == ids


def test_an_order_without_its_amount_is_checked_by_its_total():
    order = BonusOrder.read({"id": "a", "total_amount": 595, "fees": 142, "vat": 28})
    assert order.bonus_cents == 425


def test_a_workspace_whose_balance_is_hidden_is_left_out(stand_in, prolific):
    stand_in.fail("balance", 403)
    assert [len(projects(prolific)) for _ in range(2)] == [0, 1]


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("fault", ["hang", 429, 500])
def test_a_payment_that_fails_is_in_doubt_and_never_repeated(
    stand_in, connection, prolific, fault, after
):
    submission = stand_in.submit(STUDY_ID, pid(1))
    order = prolific.order_bonuses(STUDY_ID, {pid(1): 425}, DOLLARS)
    stand_in.fail("pay", fault, after)
    with pytest.raises(InDoubtError):
        Prolific(replace(connection, timeout=0.5) if fault == "hang" else connection).pay(order)
    assert stand_in.calls.count("pay") == 1
    assert prolific.paid_cents(submission) == [425] * after


@pytest.mark.parametrize("after", [False, True])
def test_trying_again_finds_its_own_draft(stand_in, prolific, after):
    prolific.draft(DEFINITION, PROJECT, "other")
    stand_in.fail("create_study", 500, after)
    with pytest.raises(InDoubtError):
        prolific.draft(DEFINITION, PROJECT, "abc")
    assert prolific.draft(DEFINITION, PROJECT, "abc").internal_name == "study1 (session abc)"
    assert len(stand_in.studies) == 2


def test_a_safe_call_is_tried_again_while_prolific_is_busy(stand_in, prolific):
    for fault in (429, 500, 429, 429, 429):
        stand_in.fail("workspaces", fault)
    with pytest.raises(ProlificError, match="too many requests"):
        prolific.workspaces()
    assert len(prolific.workspaces()) == 1


def test_an_order_for_another_sum_than_ours_is_refused(stand_in, prolific, monkeypatch):
    stand_in.submit(STUDY_ID, pid(1))
    monkeypatch.setattr(support, "Decimal", lambda text: float(text) * 100)
    with pytest.raises(ProlificError, match=r"\$425\.00, but they are \$4\.25"):
        prolific.order_bonuses(STUDY_ID, {pid(1): 425}, DOLLARS)


def test_refusals_come_in_plain_words_and_without_the_token(stand_in, connection, prolific):
    with pytest.raises(ProlificError, match=f"refused: {pid(1)} did not take part"):
        prolific.order_bonuses(STUDY_ID, {pid(1): 425}, DOLLARS)
    with pytest.raises(ProlificError, match="total_available_places: It can only rise"):
        prolific.set_places(prolific.draft(DEFINITION, PROJECT, "abc").id, 1)
    with pytest.raises(ProlificError, match="does not accept the token in PROLIFIC_TOKEN"):
        Prolific(replace(connection, token="wrong")).workspaces()
    assert TOKEN not in repr(connection)


def test_the_environment_gives_the_token_and_the_address(stand_in, monkeypatch):
    monkeypatch.setenv("PROLIFIC_URL", stand_in.url + "/")
    monkeypatch.delenv("PROLIFIC_TOKEN", raising=False)
    assert Connection.from_environment() is None
    monkeypatch.setenv("PROLIFIC_TOKEN", TOKEN)
    assert len(Prolific(Connection.from_environment()).workspaces()) == 1


def test_a_request_against_the_specification_is_noticed(stand_in, prolific, monkeypatch):
    if not support.SPECIFICATION:  # then a rule of our own shows that the check works
        body = {"application/json": {"schema": {"properties": {"reward": {"type": "number"}}}}}
        create = {"parameters": [], "requestBody": {"content": body}, "responses": {"201": {}}}
        paging = {"parameters": [{"name": "page"}, {"name": "page_size"}], "responses": {"200": {}}}
        paths = {
            "/api/v1/studies/": {"post": create},
            "/api/v1/projects/{project_id}/studies/": {"get": paging},
        }
        monkeypatch.setattr(support, "SPECIFICATION", "made up")
        monkeypatch.setattr(support, "specification", lambda: {"paths": paths, "components": {}})
    prolific.draft(DEFINITION | {"reward": "4.00"}, PROJECT, "abc")
    assert any("'4.00' is not of type" in problem for problem in stand_in.violations)
    stand_in.violations.clear()
