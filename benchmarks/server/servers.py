"""The servers that the benchmarks compare, and what they cost."""

import os
import shutil
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.support.postgres import Postgres
from tests.support.server import Server
from tests.support.tab import Tab

DATABASES = ("SQLite", "PostgreSQL")
ROUNDS = 10


class Baseline(Server):
    """Stock `otree prodserver` on the project in `baseline/`."""

    def __init__(self, folder, **environment):
        programs = Path(sys.executable).parent
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        super().__init__(folder, PATH=path, OTREE_PRODUCTION="1", **environment)
        shutil.copytree(Path(__file__).with_name("baseline"), folder, dirs_exist_ok=True)
        self.command = [programs / "otree", "prodserver", f"127.0.0.1:{self.port}"]

    def stop(self):
        for worker in psutil.Process(self.process.pid).children():
            worker.kill()
        super().stop()


@contextmanager
def running(database, *kinds):
    """One server of each kind, each with an empty database of its own."""
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if database == "PostgreSQL" else None
        servers = []
        for kind in kinds:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            environment = {"DATABASE_URL": postgres.new_database()} if postgres else {}
            servers.append(stack.enter_context(kind(folder, **environment)))
            servers[-1].postgres = postgres
        yield servers


def cpu_seconds(server):
    """Of the server and of its PostgreSQL, which is idle while another server is measured."""
    processes = [psutil.Process(server.process.pid)]
    if server.postgres:
        postmaster = psutil.Process(server.postgres.process_id())
        processes += [postmaster, *postmaster.children()]
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def milliseconds_a_round(sessions, players=10, turns=4):
    """Server CPU for a round in each session. They take turns, so noise falls on all alike."""
    spent = [0.0] * len(sessions)
    for turn in range(turns + 1):
        for number, session in enumerate(sessions):
            tabs = [Tab(session.link) for _ in range(players)]
            before = cpu_seconds(session.server)
            for _ in range(ROUNDS):
                for tab in tabs:
                    tab.post(tab.url, action="apply")
                    if tab.page == "Result":  # the baseline's second page
                        tab.post(tab.url)
            if turn:  # the first turn warms the caches
                spent[number] += cpu_seconds(session.server) - before
            for tab in tabs:
                assert "Closing" in tab.url or "OutOfRange" in tab.url, tab.url
                tab.close()
    return [1000 * seconds / (players * turns * ROUNDS) for seconds in spent]
