"""A speed-up may change nothing but the time."""

import shutil
from pathlib import Path

import pytest

from loanlab.server.folder import DEFAULT, DataFolder
from tests.support.commands import loanlab
from tests.support.prodserver import Prodserver
from tests.support.visitor import Visitor

SPEEDUPS = sorted(
    path.stem for path in Path(__file__).parents[2].glob("loanlab/web/speedups/[a-z]*.py")
)


@pytest.fixture(scope="module")
def responses(tmp_path_factory):
    """What two people are shown, from the same stored beginning, without some speed-ups."""
    with Prodserver(tmp_path_factory.mktemp("beginning")) as first:
        links = [first.create_session(name, seed="1").link for name in ("study1", "probe")]
        paths = [Visitor(link).url.removeprefix(first.url) for link in links]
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
        return pages[:-1]  # the last shows a random completion code

    return shown(""), shown


@pytest.mark.parametrize("without", [*SPEEDUPS, "all"])
def test_every_page_is_the_same_without_it(responses, without):
    usual, shown = responses
    assert shown(without) == usual


def test_shuffled_choices_are_shuffled_for_everyone(prodserver):
    visitor = Visitor(prodserver.create_session("probe").link)
    pages = (visitor.open(visitor.url).html for _ in range(8))
    firsts = [min(["heads", "tails"], key=page.index) for page in pages]
    assert firsts in (["heads", "tails"] * 4, ["tails", "heads"] * 4)
