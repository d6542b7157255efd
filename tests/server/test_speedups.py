"""A speed-up may change nothing but the time."""

import re
import shutil
from pathlib import Path

import pytest

from loanlab.server.folder import DEFAULT, DataFolder
from tests.support.commands import loanlab
from tests.support.prodserver import Prodserver
from tests.support.server import Session
from tests.support.visitor import Visitor

SPEEDUPS = sorted(
    path.stem for path in Path(__file__).parents[2].glob("loanlab/web/speedups/[a-z]*.py")
)


def export(server, session):
    return Session(server, {"code": session.code, "session_wide_url": ""}).export()


def lasting_part(row):
    """Without what depends on the clock, and the random completion code."""
    passing = re.compile(r"seconds|time|completion_code|_at$|_utc")
    return {column: cell for column, cell in row.items() if not passing.search(column)}


@pytest.fixture(scope="module")
def responses(tmp_path_factory):
    """What two people are shown and store, from the same beginning, without some speed-ups."""
    with Prodserver(tmp_path_factory.mktemp("beginning")) as first:
        sessions = [first.create_session(name, seed="1") for name in ("study1", "probe")]
        paths = [Visitor(session.link).url.removeprefix(first.url) for session in sessions]
        beginning = loanlab(first, "backup")

    def shown(without):
        server = Prodserver(tmp_path_factory.mktemp("without"), LOANLAB_WITHOUT=without)
        (folder := DataFolder(server.folder / DEFAULT)).create()
        shutil.copy(beginning, folder.database)
        with server:
            person, prober = (Visitor(server.url + path) for path in paths)
            pages = [prober.submit(text="a;b&c=+é%", count="many").html, prober.submit().html]
            while person.page != "Payment":
                pages += [person.html, person.post(person.url).html, person.submit().html]
            stored = [lasting_part(row) for session in sessions for row in export(server, session)]
            times = server.admin().get(f"{server.url}/ExportPageTimes").text.splitlines()
        assert len(times) > 20
        # The last page shows a random completion code.
        return pages[:-1], stored, [line.split(",")[:6] for line in times]

    return shown(""), shown


@pytest.mark.parametrize("without", [*SPEEDUPS, "all"])
def test_every_page_and_stored_answer_is_the_same_without_it(responses, without):
    usual, shown = responses
    assert shown(without) == usual


def test_shuffled_choices_are_shuffled_for_everyone(prodserver):
    visitor = Visitor(prodserver.create_session("probe").link)
    pages = (visitor.open(visitor.url).html for _ in range(8))
    firsts = [min(["heads", "tails"], key=page.index) for page in pages]
    assert firsts in (["heads", "tails"] * 4, ["tails", "heads"] * 4)
