import json
import re
import sys

import pytest
import requests
from typer.testing import CliRunner

from loanlab.cli import app
from loanlab.core.errors import LoanlabError
from loanlab.core.gdpr import NOTICE_KEYS
from loanlab.core.study import Study
from loanlab.planning.rehearsal import rehearse
from loanlab.project import copy_project, session_config
from loanlab.recruiting.launch import launch_problems
from loanlab.recruiting.prolific import Exit
from loanlab.recruiting.terms import bonus_range_cents, cost_cents
from tests.support.paying import person, pid, write
from tests.support.recruits import DETAILS, PROLIFIC, STUDY_ID, new_id
from tests.support.server import Server
from tests.support.sockets import Socket
from tests.support.visitor import Visitor


def run(*arguments, **changes):
    settings = [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]
    return CliRunner().invoke(app, [*arguments, *settings])


def test_a_paid_session_is_refused_with_the_list_that_check_prints(server):
    refusal = server.request_session("study1", platform="prolific")
    checked = run("check", "study1", platform="prolific")
    assert (refusal.status_code, checked.exit_code) == (400, 1)
    assert checked.output.startswith(refusal.text)
    for cause in ("institution", "contact", "protocol", "prolific_code_full", "$3.60"):
        assert cause in refusal.text


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"contact": " "}, "Set contact"),
        ({"participation_fee": 3.59}, "$3.60"),
        ({"expected_minutes": 31}, "$4.14"),
        ({"prolific_code_declined": "cfinished"}, "different codes"),
        ({"prolific_code_failed_quiz": "", "max_quiz_attempts": 2}, "prolific_code_failed_quiz"),
    ],
)
def test_each_fault_is_named(changes, cause):
    [problem] = launch_problems(session_config("study1", PROLIFIC | changes))
    assert cause in problem


def test_the_floor_itself_is_enough_and_an_unlimited_quiz_needs_no_code():
    changes = PROLIFIC | {"participation_fee": 3.6, "prolific_code_failed_quiz": ""}
    assert launch_problems(session_config("study1", changes)) == []


def test_one_recaptcha_key_without_the_other_stops_a_launch(monkeypatch):
    config = session_config("shortlisting", PROLIFIC)
    monkeypatch.setenv("RECAPTCHA_SITE_KEY", "key")
    assert "RECAPTCHA_SECRET_KEY" in launch_problems(config)[0]


def test_a_completion_address_is_not_taken_for_a_code(server):
    changes = PROLIFIC | {"prolific_code_full": "https://app.prolific.com/?cc=C1"}
    assert "prolific_code_full" in server.request_session("study1", **changes).text


@pytest.mark.parametrize(("platform", "form"), [("mturk", {}), ("link", {"is_mturk": "y"})])
def test_platform_must_agree_with_otrees_form_for_mturk(server, platform, form):
    form |= {"session_config": "study1", "num_participants": "2", "study1.platform": platform}
    with Socket(server.url, "/create_session", server.admin()) as admin:
        assert "form for MTurk" in admin.ask(form)["error"]


def test_the_admin_shows_each_thing_to_mend_on_its_own_line_as_text(server):
    form = {"session_config": "study1", "num_participants": "2", "study1.platform": "prolific"}
    with Socket(server.url, "/create_session", server.admin()) as admin:
        shown = admin.ask(form | {"study1.contact": "[<b>]"})["traceback"]
    assert "\n  2. Set contact" in shown and "[&lt;b&gt;]" in shown


@pytest.mark.parametrize("fee", ["0.50", "-3", "5", "4.00"])
def test_the_edit_tab_saves_a_label_but_no_other_base_pay(server, fee):
    session, admin = server.create_session("study1", 1, **PROLIFIC), server.admin()
    tab = f"{server.url}/SessionEditProperties/{session.code}"
    token = re.search(r'name="csrftoken" value="(\d+)"', admin.get(tab).text)[1]
    form = {"participation_fee": fee, "real_world_currency_per_point": 1, "label": "pilot"}
    is_refused = "promises $4.00" in admin.post(tab, form | {"csrftoken": token}).text
    [row] = session.export()
    assert float(row["session.config.participation_fee"]) == 4
    assert (is_refused, row["session.label"]) == ((False, "pilot") if fee == "4.00" else (True, ""))


def test_placeholders_on_a_plain_link_are_stamped_as_a_draft(server):
    assert "<b>Draft</b>" in Visitor(server.create_session("study1").link).html
    assert "Draft" not in Visitor(server.create_session("study1", **DETAILS).link).html


@pytest.fixture
def project_for_prolific(tmp_path):
    copy_project(tmp_path)
    with (tmp_path / "settings.py").open("a") as settings:
        settings.write(f"SESSION_CONFIG_DEFAULTS.update({PROLIFIC!r})\n")
        settings.write("ROOMS = [{'name': 'lab', 'display_name': 'Lab'}]\n")
    return tmp_path


def test_with_settings_for_prolific_a_room_needs_an_id_and_a_demo_does_not(project_for_prolific):
    with Server(project_for_prolific) as server:
        in_room = {"session_config_name": "study1", "num_participants": 2, "room_name": "lab"}
        room, person = (
            server.rest("POST", "/api/sessions", json=in_room).json()["room_url"],
            new_id(),
        )
        assert requests.get(f"{room}?welcome_page_ok=1").status_code == 400
        links = (f"{room}?PROLIFIC_PID={spelling}" for spelling in (person, person.upper()))
        assert len({Visitor(link).code for link in links}) == 1

        with Socket(server.url, "/create_demo_session", admin := server.admin()) as socket:
            links_tab = socket.ask({"session_config": "study1"})["session_url"]
        [link] = set(re.findall(r"http://[\w.:]+/join/\w+", admin.get(server.url + links_tab).text))
        assert "CDECLINED" not in Visitor(link).submit(consented="False").html


def test_otrees_devserver_refuses_a_paid_session(project_for_prolific):
    server = Server(project_for_prolific)
    otree = "import otree.main; otree.main.execute_from_command_line()"
    # This is `otree devserver` without the parent process that restarts it after an edit.
    server.command = [sys.executable, "-c", otree, "devserver_inner", str(server.port)]
    with server:
        assert "only in memory" in server.request_session("study1").text
        assert server.request_session("study1", platform="link").ok


def test_a_config_for_prolific_can_be_rehearsed_before_it_is_ready(tmp_path):
    export = rehearse(session_config("study1", {"platform": "prolific"}), 1, tmp_path)
    assert ",finished," in export.read_text()


def test_check_gives_the_range_of_pay_and_the_most_cost():
    checked = run("check", "study1", "-n", "100", **PROLIFIC)
    assert checked.exit_code == 0
    assert "$4.22 to $8.40" in checked.output and "$1,120.00" in checked.output


def test_the_bonus_range_suits_each_experiment():
    ranges = {"study3": (330, 330), "no_improvement": (40, 440), "shortlisting": (0, 0)}
    assert {name: bonus_range_cents(session_config(name)) for name in ranges} == ranges


def test_mturk_charges_more_on_the_base_pay_from_ten_people():
    study = Study(platform="mturk")
    assert [cost_cents(study, people, 440) for people in (9, 10)] == [9 * 768, 10 * 808]


def test_the_study_definition_has_the_link_the_reward_and_each_code():
    link = "https://example.org/join/abc"
    printed = run("prolific", "study1", "--link", link, "-n", "50", **PROLIFIC)
    definition = json.loads(printed.stdout)
    assert definition["external_study_url"] == (
        link + "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}"
        "&SESSION_ID={{%SESSION_ID%}}"
    )
    assert (definition["reward"], definition["total_available_places"]) == (400, 50)
    assert {c["code"]: c["actions"][0]["action"] for c in definition["completion_codes"]} == {
        "CFINISHED": "MANUALLY_REVIEW",
        "CWITHDREW": "AUTOMATICALLY_APPROVE",
        **dict.fromkeys(["CDECLINED", "CREPEAT", "CFULL", "CCLOSED"], "REQUEST_RETURN"),
    }
    assert "fair" not in (definition["name"] + definition["description"]).lower()


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("https://example.org/SessionStartLinks/abc", "session-wide link"),
        ("http://localhost:8000/join/abc", "public address"),
    ],
)
def test_the_study_definition_refuses_a_link_that_participants_cannot_use(link, cause):
    failure = run("prolific", "study1", "--link", link, "-n", "5", **PROLIFIC).exception
    assert isinstance(failure, LoanlabError) and cause in str(failure)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"currency": "EUR"}, "Set currency to USD or GBP"),
        (
            {"currency": "GBP", "participation_fee": 2.69},
            "£2.70 or more: Prolific's floor is £6.00",
        ),
        ({"currency": "GBP", "platform": "mturk"}, "Set currency to USD:"),
    ],
)
def test_each_platform_has_its_currencies_and_their_floors(changes, cause):
    [problem] = launch_problems(session_config("study1", PROLIFIC | changes))
    assert cause in problem


def test_check_gives_every_amount_in_the_currency_and_over_all_cells():
    output = run("check", "study1", currency="EUR", factors='{"bonus_dollars": [2, 4]}').output
    assert "€0.22 to €8.80" in output and "$" not in output


def test_a_config_without_a_code_for_closing_uses_the_one_for_full():
    config = session_config("study1", PROLIFIC)
    del config["prolific_code_closed"]
    assert launch_problems(config) == [] and Exit.CLOSED.code(Study.from_config(config)) == "CFULL"


def test_the_draft_has_its_project_country_prescreener_and_blocklist(tmp_path):
    apps = session_config("study1")["app_sequence"]
    family = {f"{app}.1.subsession.round_number": 1 for app in apps}
    family["session.config.study_family"] = ""
    rows = [
        person(1, prolific_study_id=STUDY_ID) | family,
        person(2, ending="declined") | family,
        person(3) | family | {"session.config.study_family": "trials"},
        person(4) | family | {"loan_game.1.subsession.round_number": ""},
    ]
    files = ["--export", str(write(tmp_path / "wide.csv", rows)), "--out", str(tmp_path / "a.json")]
    changes = PROLIFIC | dict.fromkeys(NOTICE_KEYS, "x")
    changes |= {"country": "DE", "prolific_project": "c" * 24}
    run("prolific", "study1", "--link", "https://example.org/join/a", "-n", "5", *files, **changes)
    draft = json.loads((tmp_path / "a.json").read_text("utf-8"))
    assert draft["project"] == "c" * 24
    assert {found["filter_id"]: found.get("selected_values") for found in draft["filters"]} == {
        "current-country-of-residence": ["3"],
        "deception": ["0"],
        "custom_blocklist": [pid(1)],
        "previous_studies_blocklist": [STUDY_ID],
        "approval_rate": None,
    }


def test_the_range_of_pay_follows_each_switch_that_moves_money():
    def bonus_range(**keys):
        return bonus_range_cents(session_config("study1", keys))

    lowest, highest = bonus_range()
    assert bonus_range(appeals=True, appeal_cost=5) == (lowest - 20, highest)
    assert bonus_range(beliefs="paid", belief_prize=0.5) == (lowest, highest + 50)
    assert bonus_range(factors={"fixed_bonus": [False, True]}) == (lowest, highest)
