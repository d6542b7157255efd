"""While people play, the researcher uses the admin and the server is killed. Is anything lost?

Run as `python -m benchmarks.server.chaos [--database PostgreSQL]`. The tests run a short form.
"""

import typer

from benchmarks.server.servers import Database, OneDatabase, running
from tests.support.chaos import Chaos, Plan
from tests.support.server import Server


def main(database: OneDatabase = Database.SQLITE):
    with running(database, Server) as [server]:
        done = Chaos(server, Plan(), server.postgres).run()
    counts = ", ".join(f"{name} {count}" for name, count in sorted(done.items()))
    print(f"{database}: no hang, no lost answer and no wrong bonus in: {counts}")


if __name__ == "__main__":
    typer.run(main)
