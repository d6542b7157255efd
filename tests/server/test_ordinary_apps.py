"""Wait pages, new groups, ExtraModels and `vars` work under the speed-ups, for people and bots."""

import shutil
from pathlib import Path

from tests.support.bots import run_bots
from tests.support.prodserver import Prodserver
from tests.support.visitor import Visitor

APP = Path(__file__).parents[1] / "fixtures" / "ordinary"
SETTINGS = """
SESSION_CONFIGS = [loan("ordinary", "Ordinary", app_sequence=["ordinary"], num_demo_participants=2)]
"""


def test_every_write_is_kept(tmp_path, database):
    server = Prodserver(tmp_path, **database)
    shutil.copytree(APP, tmp_path / APP.name)
    with (tmp_path / "settings.py").open("a") as settings:
        settings.write(SETTINGS)
    with server:
        link = server.create_session("ordinary", 2).link
        first, second = Visitor(link), Visitor(link)
        first.submit(offer=1)
        second.submit(offer=2).submit()
        first.open(first.url).submit().submit(offer=3)
        second.submit(offer=4)
        assert (
            "offers=[1, 3] count=4 raised=[11, 3] bids=[101, 3] totals=[3, 7] doubt=None"
        ) in first.open(first.url).html


def test_bots_play_it(tmp_path):
    shutil.copytree(APP, tmp_path / APP.name)
    rows = run_bots(tmp_path, SETTINGS)
    assert [float(row["ordinary.2.group.total"]) for row in rows] == [6, 6]
