"""For `loanlab packet`: `otree test` sends bots through given cells, and keeps each page.

Every cell has the same seed and the same bots, so up to the task its pages differ from another
cell's only through the condition. This runs only in a copy of the project.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from otree import api, settings
from otree.bots import runner
from otree.common import get_models_module
from otree.database import db
from otree.lookup import get_page_lookup
from otree.models import Participant
from otree.session import create_session
from otree.templating import nodes, render
from starlette.testclient import TestClient

from loanlab.core.assignment import stage_cells
from loanlab.core.factors import Cell
from loanlab.loan.procedure import Procedure
from loanlab.web import cells, ending, entry
from loanlab.web.corrections import notices, page_order
from loanlab.web.corrections.patching import replace
from loanlab.web.withdrawal import answer_fields, has_withdrawn

JOB: dict[str, Any] = getattr(settings, "RECORDING", {})
EVERY_CELL = ("attentive", "attentive")
ONE_CELL = ("attentive", "attentive", "careless", "withdraws", "declines")  # for the rarer pages
FAILS_QUIZ = "fails_quiz"

# What the templates have written since the last page was kept.
_wording: set[str] = set()
_printed: dict[str, set[str]] = defaultdict(set)
_print: Any = nodes.PrintNode.render


def install() -> None:
    replace(runner, "run_all_bots_for_session_config", _record)
    replace(nodes.TextNode, "render", _noting_text)
    replace(nodes.PrintNode, "render", _noting_value)
    replace(ending, "_new_code", lambda: JOB["code"])
    replace(api, "expect", lambda *_: None)  # a reworded page is no fault here


def _noting_text(node: Any, _context: Any) -> str:
    _wording.add(node.token.text)
    return str(node.token.text)


def _noting_value(node: Any, context: Any) -> Any:
    value = _print(node, context)
    _printed[f"{node.token.template_id}:{node.token.line_number}:{node.token.text}"].add(str(value))
    return value


def _record(session_config_name: str, **_: Any) -> None:
    config = runner.SESSION_CONFIGS_DICT[session_config_name]
    screens: list[dict[str, Any]] = []
    has_failed_quiz = False
    for number, cell in enumerate(JOB["cells"]):
        cases = [*EVERY_CELL, *(() if number else ONE_CELL)]
        if Procedure.from_config(config | cell).max_quiz_attempts and not has_failed_quiz:
            cases.append(FAILS_QUIZ)
            has_failed_quiz = True
        _assign_everyone_to(cell)
        session = create_session(session_config_name, num_participants=len(cases))
        bots = runner.make_bots(session_pk=session.id, case_number=0, use_browser_bots=False)
        for person, (bot, case) in enumerate(zip(bots, cases, strict=True)):
            screens += [at | {"cell": number, "person": person} for at in _play(bot, case)]
    apps = session._vars[page_order.KEY]
    recording = {
        "screens": [*screens, *_outside_the_study(session)],
        "pages": [f"{app}/{name}" for app, (_, names) in apps.items() for name in names],
        "fields": {app: _fields_of(app) for app in apps},
        "participant_fields": settings.PARTICIPANT_FIELDS,
    }
    Path(JOB["file"]).write_text(json.dumps(recording), "utf-8")


def _assign_everyone_to(cell: Cell) -> None:
    def assign(design: Any, early: bool, *_: int) -> Cell:
        return next(part for part in stage_cells(design, early) if part.items() <= cell.items())

    replace(cells, "assign", assign)


def _play(bot: Any, case: str) -> Iterator[dict[str, Any]]:
    for part in bot.player_bots:
        part.case = "careless" if case == FAILS_QUIZ else case
    bot.open_start_url()
    yield _kept(bot)
    while submission := next(bot.submits_generator, None):
        is_wrong = "must_fail" in submission.post_data
        is_quiz = submission.page_class.__name__ == "Quiz"
        if is_wrong and is_quiz and case == FAILS_QUIZ:
            _use_up_attempts(bot, submission)
            yield _kept(bot)
            continue
        bot.submit(submission)
        screen = _kept(bot)
        if is_quiz or not is_wrong:  # other refusals only add a line to a page that we have
            yield screen | ({"situation": "after a wrong answer"} if is_wrong else {})


def _use_up_attempts(bot: Any, wrong: Any) -> None:
    participant = Participant.objects_get(code=bot.participant_code)
    attempts = cells.config_of(participant)["max_quiz_attempts"]
    participant.get_player("tutorial", 1).quiz_attempts = attempts - 1
    db.commit()
    del wrong.post_data["must_fail"]  # the last wrong answer is accepted, and ends the study
    bot.submit(wrong)
    bot.player_bots = bot.player_bots[-1:]  # the debrief's
    bot.submits_generator = bot.get_submits()


def _kept(bot: Any) -> dict[str, Any]:
    screen = {"html": bot.response.content.decode(), **_take_notes()}
    db.expire_all()  # the request had a database session of its own
    participant = Participant.objects_get(code=bot.participant_code)
    if participant._index_in_pages > participant._max_page_index:
        return screen | {"page": "end/No more pages"}
    place = get_page_lookup(bot.session_code, participant._index_in_pages)
    situations = {"declined": "after declining", "failed_quiz": "out of quiz attempts"}
    situation = situations.get(ending.ending_of(participant) or "", "")
    return screen | {
        "page": f"{place.app_name}/{place.page_class.__name__}",
        "round": place.round_number if get_models_module(place.app_name).C.NUM_ROUNDS > 1 else 0,
        "situation": "after withdrawing" if has_withdrawn(participant) else situation,
    }


def _take_notes() -> dict[str, Any]:
    printed = {place: hash(frozenset(values)) for place, values in _printed.items()}
    notes = {"wording": list(_wording), "printed": printed}
    _wording.clear()
    _printed.clear()
    return notes


def _outside_the_study(session: Any) -> Iterator[dict[str, Any]]:
    platform = session.config["platform"]
    can_happen = {
        entry.Refusal.WRONG_STUDY: platform == "prolific",
        entry.Refusal.REPEAT: platform != "link",
    }
    responses = {}
    if platform == "mturk":
        responses["entry/Listing"] = render(session.config["mturk_hit_settings"]["template"], {})
    responses["entry/Welcome"] = entry._welcome(session)
    for reason in entry.Refusal:
        if can_happen.get(reason, True):
            responses[f"exits/{reason.name.lower()}"] = entry.turn_away(session, reason)
    for page, response in responses.items():
        yield {"page": page, "html": bytes(response.body).decode()}
    for notice in vars(notices).values():
        if isinstance(notice, notices.Notice):
            app: Any = notice._replace(config=session.config)
            yield {"page": f"errors/{notice.status}", "html": TestClient(app).get("/").text}


def _fields_of(app: str) -> dict[str, str]:
    """The real table, so that a researcher's field counts even if no config declares it."""
    player = get_models_module(app).Player
    columns = (player.__table__.columns[name] for name in answer_fields(player))
    return {at.name: str(at.form_props.get("label") or at.doc or "") for at in columns}
