"""Server CPU for a loan round, bytes for a page and time to create a session, beside stock oTree.

Run as `python -m benchmarks.server.cost`.
"""

import time

from benchmarks.server.servers import (
    DATABASES,
    Baseline,
    cpu_seconds,
    milliseconds_a_round,
    running,
)
from tests.support.server import Server
from tests.support.tab import Tab


def timed(action, *arguments):
    start = time.perf_counter()
    return action(*arguments), time.perf_counter() - start


def export_seconds(server, times=5):
    before = cpu_seconds(server)
    for _ in range(times):
        server.rest("GET", "/api/export_wide").raise_for_status()
    return (cpu_seconds(server) - before) / times


def compare(what, stock, ours, unit):
    print(f"  {what}: {ours:.3g} {unit}, {ours / stock:.2f} of the baseline's {stock:.3g}")


def main():
    for database in DATABASES:
        print(database)
        with running(database, Baseline, Server) as servers:
            created = [timed(server.create_session, "game_preview", 1000) for server in servers]
            sessions, seconds = zip(*created, strict=True)
            compare("Creating 1,000 places", *seconds, "s")
            compare("CPU a round", *milliseconds_a_round(sessions), "ms")
            compare("Wide export", *map(export_seconds, servers), "s of CPU")
            stock = Tab(sessions[0].link)
            stock.close()
            ours = Tab(servers[1].create_session("study1").link).go_to("Payment")
    print("Transfer")
    compare("First visit", stock.transferred[0] / 1000, ours.transferred[0] / 1000, "KB")
    print(f"  Largest later page: {max(ours.transferred[1:]) / 1000:.3g} KB")


if __name__ == "__main__":
    main()
