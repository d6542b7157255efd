"""Server CPU without each speed-up, beside a server that has them all.

Run as `python -m benchmarks.server.speedups [--database PostgreSQL] [--release CHECKOUT]`. The
second server with all of them shows the noise.
"""

from functools import partial

import typer

from benchmarks.server.servers import (
    Database,
    OneDatabase,
    Release,
    milliseconds_each,
    running,
    versions,
)
from loanlab.project import find_project
from tests.support.server import Server
from tests.support.tab import Tab

MODULES = find_project().glob("loanlab/web/speedups/[a-z]*.py")
WITHOUT = ["nothing", *sorted(path.stem for path in MODULES), "all"]


def take_part(session):
    Tab(session.link).go_to("Payment").close()


def main(database: OneDatabase = Database.SQLITE, release: Release = None, people: int = 20):
    kinds = versions(release)
    kinds |= {f"without {name}": partial(Server, LOANLAB_WITHOUT=name) for name in WITHOUT}
    with running(database, *kinds.values()) as servers:
        sessions = [server.create_session("study1", 2000, seed="1") for server in servers]
        spent = milliseconds_each(dict(zip(kinds, sessions, strict=True)), take_part, turns=people)
    usual = spent.pop("now")
    print(f"{database}: {usual:.0f} ms for a person in study1, among 2,000 places")
    for name, milliseconds in spent.items():
        print(f"  {name}: {milliseconds / usual - 1:+.0%}")


if __name__ == "__main__":
    typer.run(main)
