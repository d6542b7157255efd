"""Server CPU for a loan round with 1,000 and with 10,000 participants in the database.

Run as `python -m benchmarks.server.scale [--database PostgreSQL] [--release CHECKOUT]`.
"""

import typer

from benchmarks.server.servers import (
    Database,
    OneDatabase,
    Release,
    milliseconds_a_round,
    running,
    versions,
)


def main(database: OneDatabase = Database.SQLITE, release: Release = None):
    for version, kind in versions(release).items():
        with running(database, kind, kind) as (small, large):
            for _ in range(9):
                large.create_session("game_preview", 1000)
            sessions = {each: each.create_session("game_preview", 1000) for each in (small, large)}
            few, many = milliseconds_a_round(sessions, turns=40).values()
        print(
            f"{database}, {version}: {few:.2f} ms with 1,000, "
            f"{many:.2f} with 10,000: {many / few - 1:+.1%}"
        )


if __name__ == "__main__":
    typer.run(main)
