"""Server CPU for a loan round, bytes for a page and time to create a session, beside stock oTree.

Run as `python -m benchmarks.server.cost [--database PostgreSQL] [--release CHECKOUT]`.
"""

import time

import typer

from benchmarks.server.servers import (
    Baseline,
    Database,
    OneDatabase,
    Release,
    milliseconds_a_round,
    milliseconds_each,
    running,
    versions,
)
from tests.support.tab import Tab

PLACES = 1000
EVERY_SWITCH = {
    "decider": "human", "explanation": "full", "appeals": True, "beliefs": "paid",
    "lender": "learning", "start_coins": 800,
}  # fmt: skip


def report(what, figures, unit):
    print(what)
    for name, figure in figures.items():
        others = [other for other in ("stock", "release") if other in figures and other != name]
        shares = [f"{figure / figures[other]:.2f} of {other}" for other in others]
        print(f"  {name}: " + ", ".join([f"{figure:.3g} {unit}", *shares]))


def main(database: OneDatabase = Database.SQLITE, release: Release = None, turns: int = 20):
    kinds = {"stock": Baseline} | versions(release)
    with running(database, *kinds.values()) as started:
        servers = dict(zip(kinds, started, strict=True))
        sessions, seconds = {}, {}
        for name, server in servers.items():
            start = time.perf_counter()
            config = "game_preview" if name == "stock" else "study1"
            sessions[name] = server.create_session(config, PLACES)
            seconds[name] = time.perf_counter() - start
        report(f"{database}: creating {PLACES:,} places", seconds, "s")

        tabs = {name: Tab(session.link) for name, session in sessions.items()}
        tabs["stock"].close()
        report("First visit", {name: tab.transferred[0] / 1000 for name, tab in tabs.items()}, "KB")
        print(f"Largest later page: {max(tabs['now'].go_to('Payment').transferred[1:]):,} bytes")

        exports = milliseconds_each(sessions, lambda session: session.export(), turns=3)
        report("CPU for the wide export", exports, "ms")
        create = servers["now"].create_session
        sessions["now, in German"] = create("study1", PLACES, language="de")
        sessions["now, every switch on"] = create("game_preview", PLACES, **EVERY_SWITCH)
        report("CPU for a round", milliseconds_a_round(sessions, turns=turns), "ms")


if __name__ == "__main__":
    typer.run(main)
