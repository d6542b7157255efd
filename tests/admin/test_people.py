import base64
import pickle
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from loanlab.server.backups import backups_lock
from loanlab.server.folder import DEFAULT, DataFolder
from tests.support.browser import press
from tests.support.prodserver import Prodserver
from tests.support.recruits import new_id
from tests.support.server import csrf_token
from tests.support.visitor import Visitor

OTREES_OWN = ("id_in_group", "role", "payoff")
OWN_CODE = """
from otree.api import ExtraModel, models

class Note(ExtraModel):
    player = models.Link(Player)
    text = models.StringField()

def write_note(player, timeout_happened):
    player.mood = player.participant.vars["mood"] = f"mood of {player.participant.label}"
    Note.create(player=player, text=f"note on {player.participant.label}")
    record_answer(player, timeout_happened)

record_answer, Consent.before_next_page = Consent.before_next_page, staticmethod(write_note)

def custom_export(players):
    for player in players:
        yield [player.mood, player.participant.vars.get("mood")]
"""


def answers(row):
    filled = (name for name, cell in row.items() if cell and ".player." in name)
    return [name for name in filled if not name.endswith(OTREES_OWN)]


def ask(tab, session, wanted, request=None):
    tab.goto(f"{session.server.url}/SessionPeople/{session.code}")
    tab.get_by_label("Find an ID").fill(wanted)
    press(tab, "Find")
    tab.locator("table a").first.click()
    if request:
        press(tab, request)


def database(server):
    return closing(sqlite3.connect(DataFolder(server.folder / DEFAULT).database))


def mark_as_in_format_1(stored, visitor):
    own = "participant_id = (SELECT id FROM otree_participant WHERE code = ?)"
    stored.execute(f"UPDATE debrief_player SET withdrawn = 1 WHERE {own}", [visitor.code])
    stored.commit()


def test_withdrawing_deletes_all_but_the_id_arm_ending_and_pay(server):
    design = {"factors": {"tone": ["a", "b"]}, "scales": {"trust": {"items": ["I rely on it."]}}}
    session, secret = server.create_session("study1", max_rounds=1, **design), new_id()
    visitor = Visitor(f"{session.link}?participant_label=sam").go_to("Scales").submit(trust_1=2)
    before = session.row(visitor.submit(fairness_comment=secret))
    after = session.row(visitor.submit(withdrawn="True"))
    assert "survey.1.player.trust_1" in answers(before)
    assert answers(after) == ["debrief.1.player.withdrawn"] and not after["participant.home"]
    for kept in ("label", "treatment", "applicant_group", "tone", "ending", "payoff"):
        assert after[f"participant.{kept}"] == before[f"participant.{kept}"] != ""
    assert f">{before['participant.completion_code']}<" in visitor.html
    with database(server) as stored:
        assert secret not in "".join(stored.iterdump())


@pytest.mark.parametrize(("reached", "shown"), [("Round", "have withdrawn"), ("Debrief", "$2.00")])
def test_the_admin_withdraws_someone_who_asks_by_message(tab, server, reached, shown):
    session, person = server.create_session("study1", max_rounds=1), new_id()
    visitor = Visitor(f"{session.link}?participant_label={person}").go_to(reached)
    ask(tab, session, f" {person.upper()}", "Withdraw")
    assert len(answers(session.row(visitor))) > 1
    press(tab, "Yes, withdraw")
    code = visitor.code
    assert shown in visitor.submit().html
    [row] = [row for row in session.export() if row["participant.code"] == code]
    assert answers(row) == ["debrief.1.player.withdrawn"]
    assert row["debrief.1.player.withdrawn"] == "1"
    assert tab.goto(f"{server.url}/AdminReport/{session.code}").ok


def test_answers_withdrawn_before_the_upgrade_are_stored_but_in_no_download(server):
    session, secret = server.create_session("study1", max_rounds=1), new_id()
    visitor = Visitor(session.link).go_to("Comment").submit(fairness_comment=secret).submit()
    paths = ["/api/export_wide", "/api/export_app?app=survey", "/api/export_page_times"]

    def downloads():
        tab = server.admin().get(f"{server.url}/session_data/{session.code}")
        *tables, times = (server.rest("GET", path).text for path in paths)
        asked = {"participant_vars": ["home"]}
        infos = (("POST", "get_session"), ("GET", "sessions"))
        homes = (server.rest(how, f"/api/{at}/{session.code}", json=asked) for how, at in infos)
        return [
            visitor.code in times,
            *(any("home" in at for at in found.json()["participants"]) for found in homes),
            *(secret in text for text in (*tables, tab.text)),
        ]

    assert all(downloads())
    with database(server) as stored:
        mark_as_in_format_1(stored, visitor)
        assert not any(downloads()) and secret in "".join(stored.iterdump())
        [(kept,)] = stored.execute(
            "SELECT _vars FROM otree_participant WHERE code = ?", [visitor.code]
        )
        assert "home" in pickle.loads(base64.b64decode(kept))
    row = session.row(visitor)
    assert answers(row) == ["debrief.1.player.withdrawn"] and not row["participant.home"]


def test_the_admin_erases_one_person_found_by_their_completion_code(tab, server):
    session, person = server.create_session("study1", max_rounds=1), new_id()
    asks = Visitor(f"{session.link}?participant_label={person}").go_to("Payment")
    other = Visitor(session.link).go_to("Round")
    before = session.row(other)
    ask(tab, session, session.row(asks)["participant.completion_code"], "Erase")
    assert person in str(session.export())
    press(tab, "Yes, erase")
    assert "erased" in tab.inner_text(".alert-success") and person not in str(session.export())
    assert session.row(other) == before and other.go_to("Payment")
    assert tab.goto(f"{server.url}/AdminReport/{session.code}").ok


def test_a_withdrawal_reaches_a_researchers_own_fields_tables_and_exports(tmp_path):
    server, app = Prodserver(tmp_path), tmp_path / "consent" / "__init__.py"
    player = "class Player(BasePlayer):\n"
    with_field = f"from otree.api import models\n{player}    mood = models.StringField()\n"
    app.write_text(app.read_text().replace(player, with_field) + OWN_CODE)
    with server, database(server) as stored:
        link = server.create_session("study1", max_rounds=1).link + "?participant_label="
        now, earlier, _ = (Visitor(link + name).go_to("Debrief") for name in "ABC")
        now.submit(withdrawn="True")
        mark_as_in_format_1(stored, earlier)
        exported = server.rest("GET", "/api/export_app_custom?app=consent").text
        assert [exported.count(f"mood of {name}") for name in "ABC"] == [0, 0, 2]
        kept = "".join(stored.iterdump())
        for text in ("mood of", "note on"):
            assert [f"{text} {name}" in kept for name in "ABC"] == [False, True, True]


def test_the_admin_downloads_one_persons_data_from_every_session(tab, server):
    person, other = new_id(), new_id()
    sessions = [server.create_session("study1", max_rounds=1) for _ in range(2)]
    for session in sessions:
        for label in (other, person):
            visitor = Visitor(f"{session.link}?participant_label={label}").go_to("Comment")
            visitor.submit(fairness_comment=f"={label}")
    ask(tab, sessions[0], person)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download their data").click()
    sent = download.value.path().read_text("utf-8-sig")
    assert all(f"{at.code},survey.1.player.fairness_comment,'={person}" in sent for at in sessions)
    assert other not in sent and "seed" not in sent


def test_someone_who_finished_under_format_1_keeps_the_code_that_they_were_shown(server):
    session = server.create_session("study1", max_rounds=1)
    visitor = Visitor(session.link).go_to("Payment")
    earlier = base64.b64encode(pickle.dumps({"ending": "finished"})).decode()
    with database(server) as stored, stored:
        update = "UPDATE otree_participant SET _vars = ? WHERE code = ?"
        stored.execute(update, [earlier, visitor.code])
    assert session.row(visitor)["participant.completion_code"] == visitor.code


def test_the_people_tab_and_a_persons_download_do_not_take_a_turn_from_play(tmp_path):
    with Prodserver(tmp_path) as server:
        session, admin = server.create_session("probe"), server.admin()
        visitor = Visitor(session.link)
        with server.held_up(lambda: visitor.submit(text="wait")):
            for path in (f"SessionPeople/{session.code}", f"ExportPerson/{visitor.code}"):
                assert visitor.code in admin.get(f"{server.url}/{path}", timeout=20).text


def test_people_play_on_while_the_admins_erasure_waits_for_the_backups(server):
    session, admin = server.create_session("study1"), server.admin()
    asks, plays = Visitor(session.link), Visitor(session.link)
    address = f"{server.url}/PersonRequests/{asks.code}"
    form = {"action": "erase_now", "csrftoken": csrf_token(admin.get(address))}
    with ThreadPoolExecutor(1) as pool:
        with backups_lock(DataFolder(server.folder / DEFAULT)):
            erased = pool.submit(admin.post, address, form)
            assert plays.go_to("Round") and not erased.done()
        assert "is erased" in erased.result().text
