import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, press


def configure(tab, server, **typed):
    tab.goto(f"{server.url}/create_session")
    tab.fill("[name=num_participants]", "10")
    tab.locator("#config-study1").get_by_text("Configure session").click()
    for key, text in typed.items():
        tab.fill(f"[name='study1.{key}']", text)


def sessions(server):
    return server.rest("GET", "/api/sessions").json()


def test_a_decimal_comma_is_read_and_the_offer_is_shown_before_any_link(tab, server):
    configure(tab, server, participation_fee="3,60", contact="", factors='{"tone": ["a", "b"]}')
    press(tab, "Create")
    offer = " ".join(tab.inner_text("#offer").split())
    assert "Base pay $3.60" in offer and "$80.00 for 10 people" in offer
    assert "participation_fee is 3.6 instead of 2.0" in offer and "contact is empty" in offer
    assert 'factors is {"tone": ["a", "b"]}' in offer and "max_rounds" not in offer


@pytest.mark.parametrize("viewport", [None, PHONE])
def test_a_typo_is_refused_where_the_researcher_is_looking(tab, server, viewport):
    if viewport:
        tab.set_viewport_size(viewport)
    before = sessions(server)
    configure(tab, server)
    typos = [
        *(("participation_fee", text) for text in ("ten", "10-", "")),
        ("approval_base", "2"),
        ("factors", "{tone: 1}"),
    ]
    for key, text in typos:
        box = tab.locator(f"[name='study1.{key}']")
        usual = box.input_value()
        box.fill(text)
        tab.get_by_role("button", name="Create").click()
        expect(tab.get_by_role("alert")).to_contain_text(f"{key} cannot be")
        expect(tab.get_by_role("alert")).to_be_in_viewport()
        expect(box).to_be_focused()
        expect(box).to_be_in_viewport()
        box.fill(usual)
    assert sessions(server) == before


def test_creating_in_one_tab_leaves_another_form_alone(tab, server):
    other = tab.context.new_page()
    configure(other, server, participation_fee="7")
    configure(tab, server)
    press(tab, "Create")
    press(other, "Create")
    assert other.url != tab.url and "$7.00" in other.inner_text("#offer")


def test_rest_is_read_by_the_same_rules(server):
    session = server.create_session("study1", 1, participation_fee="3,60", max_rounds="2")
    [row] = session.export()
    assert (row["session.config.participation_fee"], row["session.config.max_rounds"]) == (
        "3.6",
        "2",
    )
    for changes in (
        {"participation_fee": "ten"},
        {"max_rounds": True},
        {"factors": {"improvement_cost": [5, 10]}, "improvement_cost": 20},
    ):
        refused = server.request_session("study1", **changes)
        assert refused.status_code == 400 and refused.text.startswith([*changes][-1])
