"""Server CPU for entering the game of a learning bank, after 40 earlier people and after 4,000.

Run as `python -m benchmarks.server.markets [--database PostgreSQL]`. Each earlier person has made
one application.
"""

from concurrent.futures import ThreadPoolExecutor

import typer

from benchmarks.server.servers import Database, OneDatabase, milliseconds_each, running
from tests.support.server import Server
from tests.support.visitor import Visitor

EARLIER = (40, 4000)
ARRIVALS, TURNS = 10, 30  # the arrivals of a turn, so those who are timed follow up to 310 others


def session_after(server, people):
    session = server.create_session("game_preview", 4400, lender="learning")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: Visitor(session.link).submit().page, range(people)))
    return session


def arrive(session):
    for _ in range(ARRIVALS):
        assert Visitor(session.link).page == "Round"


def main(database: OneDatabase = Database.SQLITE):
    with running(database, Server, Server) as servers:
        sessions = dict(zip(EARLIER, map(session_after, servers, EARLIER), strict=True))
        few, many = milliseconds_each(sessions, arrive, turns=TURNS).values()
    print(
        f"{database}: {few / ARRIVALS:.2f} ms after 40, "
        f"{many / ARRIVALS:.2f} after 4,000: {many / few - 1:+.1%}"
    )


if __name__ == "__main__":
    typer.run(main)
