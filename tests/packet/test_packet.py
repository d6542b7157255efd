"""`loanlab packet`, run as a researcher would, once for each experiment."""

import json
import os
import re
import subprocess
import sys
from hashlib import sha256
from html import unescape
from itertools import combinations, product

import pandas as pd
import pytest

from loanlab.experiments import design_of
from loanlab.packet.deceptions import deceptions_in
from loanlab.packet.freezing import freeze
from loanlab.packet.recording import MOST_CELLS, cells_to_play
from loanlab.project import session_config, start_project
from tests.support.recruits import PROLIFIC

SECRETS = {"RECAPTCHA_SITE_KEY": "site-key-7731", "RECAPTCHA_SECRET_KEY": "secret-key-7731"}
SEED = "907315524"
OWN = PROLIFIC | {
    "seed": SEED,
    "institution": "Example <i>University</i>",
    "country": "IE",
    "max_rounds": 2,
    "max_quiz_attempts": 3,
    "fixed_bonus": True,
    "treatment": "unfair",
    "factors": {"tone": ["warm", "cold"], "application_cost": [40, 50]},
    "scales": {"ease": {"items": ["The game was easy to follow."]}},
    "hypotheses": {"H1": {"outcome": "ease", "term": "tone[cold]", "effect": 1.0, "sd": 1.0}},
    "own_fields": {"has_borrowed": {"share": True, "outcome": True}},
}
OWN_FIELDS = """
    has_borrowed = models.BooleanField(label="Have you ever borrowed?")
    debts = models.IntegerField(label="How many debts do you have?")
"""
OWN_PAGES = """
class Borrowing(StudyPage):
    form_fields = ["has_borrowed", "debts"]


class Nowhere(StudyPage):
    is_displayed = staticmethod(lambda player: False)


page_sequence = [Borrowing, Nowhere, """
OWN_TEMPLATE = """{{ extends "loanlab/Page.html" }}
{{ block title }}Your own loans{{ endblock }}
{{ block content }}
{{ if tone == "warm" }}<p>Dear friend, do tell us.</p>{{ endif }}
{{ for field in form }}{{ include "loanlab/question.html" }}{{ endfor }}
{{ include "loanlab/next.html" }}
{{ endblock }}"""
OWN_BOT = """        if self.is_on(Borrowing):
            yield Borrowing, any_answers(self.player, Borrowing.form_fields, self.rng())
        if not any("""


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def loanlab(project, *arguments):
    command = [sys.executable, "-m", "loanlab", *arguments]
    environment = os.environ | SECRETS
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)


def text_of(html):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", html, flags=re.S)).split())


def screens_in(folder):
    """The title, label and text of each."""
    html = (folder / "screens.html").read_text("utf-8")
    found = re.findall(
        r'"packet-label"><h2>\d+\. (.*?)</h2>(.*?)</div>(.*?)(?="packet-label"|\Z)', html, re.S
    )
    return [tuple(map(text_of, screen)) for screen in found]


def data_in(folder):
    rows = re.findall(r"<tr>(<td.*?)</tr>", (folder / "ethics.html").read_text("utf-8"), re.S)
    cells = [[text_of(cell) for cell in row.split("</td>")[:-1]] for row in rows]
    return {row[0]: row[1:] for row in cells if len(row) == 4}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packet") / "study"
    start_project(folder)
    edit(
        folder / "settings.py",
        "SESSION_CONFIGS = [",
        f"SESSION_CONFIGS = [loan('own', 'Own', **{OWN}),",
    )
    app, bot = folder / "survey/__init__.py", folder / "survey/tests.py"
    edit(app, "BaseSubsession\n", "BaseSubsession, models\n")
    edit(app, "class Player(BasePlayer):\n", f"class Player(BasePlayer):{OWN_FIELDS}")
    edit(app, "page_sequence = [", OWN_PAGES)
    (folder / "survey/Borrowing.html").write_text(OWN_TEMPLATE)
    edit(bot, "from survey import ", "from survey import Borrowing, ")
    edit(bot, "        if not any(", OWN_BOT)
    return folder


@pytest.fixture(scope="module")
def own(project):
    done = loanlab(project, "packet", "own", "--out", "own")
    assert done.returncode == 0, done.stderr
    assert "No bot met the page survey/Nowhere" in done.stdout
    return project / "own"


def test_a_researchers_page_field_and_factor_are_in_the_packet(own):
    pages = {label: text for title, label, text in screens_in(own) if title == "Survey: Borrowing"}
    assert list(pages) == ["Condition: tone = warm", "Condition: tone = cold"]
    assert ["Dear friend" in text for text in pages.values()] == [True, False]
    assert all("Have you ever borrowed?" in text for text in pages.values())

    data = data_in(own)
    assert "How many debts" in data["debts"][0]
    assert [data[name][-1] for name in ("debts", "has_borrowed", "tone")] == ["No", "Yes", "Yes"]
    assert data["ease_1"][0] == "The game was easy to follow."
    assert "Borrowing" in text_of((own / "ethics.html").read_text("utf-8"))
    for name in ("plan.json", "preregistration.md"):
        text = (own / name).read_text("utf-8")
        assert "tone" in text and "has_borrowed" in text


def test_each_variant_is_shown_once_with_its_conditions(own):
    def labels(page):
        return [label for title, label, _ in screens_in(own) if title == page]

    assert labels("Survey: Attitudes") == labels("Survey: Permission") == ["All conditions"]
    assert labels("Tutorial: Instructions") == [
        "Condition: application_cost = 40",
        "Condition: application_cost = 50",
    ]


def test_a_page_that_no_condition_changes_is_not_put_down_to_one(own):
    labels = {title: label for title, label, _ in screens_in(own)}
    assert labels["Debrief: Payment, after declining"] == "An example"
    assert labels["Tutorial: Profile"] in ("All conditions", "An example")


def test_a_drop_down_prints_its_options(tmp_path):
    menu = "<select><option>Red</option>\n<option>&lt;Blue&gt;</option></select><p>Next</p>"
    assert 'class="note">Red · &lt;Blue&gt;</p><p>Next' in freeze(menu, tmp_path).body


@pytest.mark.parametrize(("config", "is_listed"), [("study1", False), ("study2", True)])
def test_study_2_withholds_that_improving_differs(config, is_listed):
    deceptions = deceptions_in(design_of(session_config(config)))
    assert any("improvement" in each.truth for each in deceptions) == is_listed


def test_the_entry_the_debrief_and_every_exit_are_shown(own):
    pages = {title: text for title, _, text in screens_in(own)}
    game = " ".join(text for title, _, text in screens_in(own) if title.startswith("Game"))
    assert "approved your loan" in game and "denied your loan" in game
    for title, words in {
        "Entry: Welcome": "Example <i>University</i> invite you",
        "Tutorial: Quiz, after a wrong answer": "Not quite",
        "Debrief": "That was not true",
        "Debrief, out of quiz attempts": "no attempts left",
        "Debrief: Payment, after declining": "You chose not to take part",
        "Debrief: Payment, after withdrawing": "withdrawn",
        "Turned away: Repeat": "already taken part",
        "Turned away: Full": "XXXXXXXX",
        "Error: 404": "leads nowhere",
    }.items():
        assert words in pages[title]


def test_no_file_holds_a_secret_and_the_draft_quotes_the_plans_hash(own):
    codes = [code for key, code in PROLIFIC.items() if key.startswith("prolific_code")]
    for path in own.glob("[!.]*"):
        text = path.read_text("utf-8")
        assert [secret for secret in (SEED, *codes, *SECRETS.values()) if secret in text] == []
    plan = (own / "plan.json").read_bytes()
    assert json.loads(plan)
    assert sha256(plan).hexdigest() in (own / "preregistration.md").read_text("utf-8")


def test_the_screens_need_no_other_file(own, browser):
    tab, requests = browser.new_page(), []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", lambda message: requests.append(message.text))  # a refused request
    tab.goto((own / "screens.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [tab.url]
    assert tab.locator("script").count() == 0
    assert tab.locator(".avatar use").first.evaluate("use => use.getBBox().width") > 0


def test_the_ethics_summary_follows_the_config(own):
    text = text_of((own / "ethics.html").read_text("utf-8"))
    for said in (
        "Everyone who finishes gets the highest bonus",
        "That was not true",  # the debrief's own correction
        "10 percentage points above the fair one for red",
        "Runs out of attempts at the quiz $0.00 $0.00",
        "Prolific recruits and pays",
        "reCAPTCHA receives",
        "separate yes, which changes no pay: race, political_view",
        "Not yet set: data_controller",
    ):
        assert said in text
    assert {"state", "party", "belief", "mturk_worker_id"}.isdisjoint(data_in(own))


def test_what_it_calls_shared_is_what_analyze_shares(project, own):
    done = loanlab(project, "rehearse", "own", "-n", "6", "--out", "rehearsal")
    assert done.returncode == 0, done.stderr
    public = project / "rehearsal/results/public"
    shared = {
        at for name in ("participants", "rounds") for at in pd.read_csv(public / f"{name}.csv")
    }
    shared.add("start_level")  # as initial_level
    data = data_in(own)
    counts = data.pop("chart counts")
    data |= dict.fromkeys(re.findall(r"\w+_\w+", counts[0]), counts)
    assert {name for name, row in data.items() if row[-1] == "Yes"} == shared & data.keys()
    export = pd.read_csv(project / "rehearsal/all_apps_wide.csv").dropna(axis=1, how="all")
    stored = {at.rpartition(".")[2] for at in export if re.match(r"participant\.|.*\.player\.", at)}
    assert stored - data.keys() <= {"id_in_group", "payoff", "role", "outside_groups"}


def test_shortlisting_has_a_packet_too(project):
    done = loanlab(project, "packet", "shortlisting", "--out", "second")
    assert done.returncode == 0, done.stderr
    tasks = [screen for screen in screens_in(project / "second") if "Task" in screen[0]]
    assert {"favored_gender = male", "favored_gender = female"} <= {
        label.rpartition("condition ")[2] for _, label, _ in tasks
    }
    assert "Practice task" in tasks[0][2] and "Task 22 of 22" in tasks[-1][2]
    assert any("To show that you are reading" in text for *_, text in tasks)
    text = text_of((project / "second/ethics.html").read_text("utf-8"))
    assert "22 shortlists" in text and "earns $3.00." in text


def test_a_config_without_consent_is_refused(project):
    assert "has no consent or debrief" in loanlab(project, "packet", "game_preview").stderr
    assert not (project / "packet").exists()


def test_in_a_large_design_every_two_levels_meet():
    cells = [dict(zip("abcd", levels, strict=True)) for levels in product(range(3), repeat=4)]
    played = cells_to_play(cells)
    assert len(played) <= MOST_CELLS
    for first, second in combinations("abcd", 2):
        assert len({(cell[first], cell[second]) for cell in played}) == 9
