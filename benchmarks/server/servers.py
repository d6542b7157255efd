"""The servers that the benchmarks compare, and what they cost."""

import os
import shutil
import sys
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import psutil
import typer

from tests.support.postgres import Postgres
from tests.support.server import Server
from tests.support.tab import Tab

ROUNDS = 10


class Database(StrEnum):
    SQLITE = "SQLite"
    POSTGRESQL = "PostgreSQL"


OneDatabase = Annotated[Database, typer.Option(case_sensitive=False)]
Release = Annotated[
    Path | None,
    typer.Option(help="A checkout of another version, with its own .venv, to compare with."),
]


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


def python_of(checkout):
    return checkout.resolve() / ".venv" / "bin" / "python" if checkout else Path(sys.executable)


def versions(release):
    """This checkout's kind of server and, if one is given, the release's. By name."""

    def released(folder, **environment):
        server = Server(folder, **environment)
        server.command[0] = python_of(release)
        return server

    return {"now": Server} | ({"release": released} if release else {})


@contextmanager
def running(database, *kinds):
    """One server of each kind, each with an empty database of its own."""
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if database == Database.POSTGRESQL else None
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


def milliseconds_each(sessions, work, prepare=lambda session: session, turns=20):
    """Server CPU for `work(prepare(session))`. Sessions take turns, so noise falls on all alike."""
    spent = dict.fromkeys(sessions, 0.0)
    for turn in range(turns + 1):
        for name, session in sessions.items():
            prepared = prepare(session)
            before = cpu_seconds(session.server)
            work(prepared)
            if turn:  # the first turn warms the caches
                spent[name] += cpu_seconds(session.server) - before
    return {name: 1000 * seconds / turns for name, seconds in spent.items()}


def milliseconds_a_round(sessions, players=3, turns=20):
    def arrive(session):
        tabs = [Tab(session.link) for _ in range(players)]
        return [tab.go_to("Round") if tab.page == "Consent" else tab for tab in tabs]

    games = milliseconds_each(sessions, _play, arrive, turns)
    return {name: spent / (players * ROUNDS) for name, spent in games.items()}


def _play(tabs):
    for _ in range(ROUNDS):
        for tab in tabs:
            belief = {"belief": 50} if 'name="belief"' in tab.html else {}
            tab.post(tab.url, action="apply", **belief)
            if tab.page == "Result":  # the baseline's second page
                tab.post(tab.url)
            elif tab.page == "Appeal":
                tab.post(tab.url, appealed=True)
    for tab in tabs:
        assert "Closing" in tab.url or "OutOfRange" in tab.url, tab.url
        tab.close()
