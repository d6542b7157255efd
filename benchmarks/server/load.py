"""Many people in study 1 at once, each acting every 10 to 20 seconds, with the Monitor open.

Run as `python -m benchmarks.server.load [--database PostgreSQL] [--release CHECKOUT]`. On Linux.
The server and its database share one core, and the people have the others.
"""

import os
import random
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil
import typer

from benchmarks.server.servers import Database, OneDatabase, Release, cpu_seconds, running, versions
from tests.support.sockets import Socket
from tests.support.tab import Tab

PAGES = 23


def settle(session, number):
    """Someone who is already part of the way through, so that every page is in use."""
    tab = Tab(session.link)
    for _ in range(number % PAGES):
        tab.submit()
    tab.waits.clear()
    return tab


def take_part(session, tab, end, rng):
    """The page times of one seat. When its participant finishes, a new one arrives."""
    tabs = [tab]
    time.sleep(rng.uniform(0, 15))
    while time.monotonic() < end:
        if tabs[-1].page == "Payment":
            tabs.append(Tab(session.link))
        else:
            before = tabs[-1].url
            assert tabs[-1].submit().url != before
        time.sleep(min(rng.uniform(10, 20), max(end - time.monotonic(), 0)))
    return [wait for tab in tabs for wait in tab.waits]


def watch(server, session, end):
    """The most memory that the server held while the Monitor was open."""
    memory = []
    with Socket(server.url, f"/session_monitor/{session.code}", server.admin()) as monitor:
        while time.monotonic() < end - 5:
            monitor.receive()
            memory.append(psutil.Process(server.process.pid).memory_info().rss)
    return max(memory)


def measure(server, people, seconds):
    session = server.create_session("study1", 2 * people)
    with ThreadPoolExecutor(3) as pool:
        tabs = list(pool.map(partial(settle, session), range(people)))
    end, cpu_before = time.monotonic() + seconds, cpu_seconds(server)
    with ThreadPoolExecutor(people + 1) as pool:
        memory = pool.submit(watch, server, session, end)
        seats = [
            pool.submit(take_part, session, tab, end, random.Random(number))
            for number, tab in enumerate(tabs)
        ]
    busy = (cpu_seconds(server) - cpu_before) / seconds
    errors = [seat.exception() for seat in seats if seat.exception()]
    waits = [1000 * wait for seat in seats if not seat.exception() for wait in seat.result()]
    median, high, highest = np.percentile(waits, [50, 95, 100])
    return (
        f"{people} people, {len(waits)} pages, {len(errors)} errors {errors[:3] or ''}\n"
        f"  Page time: median {median:.0f} ms, 95% under {high:.0f}, longest {highest:.0f}\n"
        f"  Memory {memory.result() / 1e6:.0f} MB, {busy:.0%} of one core"
    )


def main(
    database: OneDatabase = Database.SQLITE,
    release: Release = None,
    people: int = 1000,
    seconds: int = 40,
):
    first, *others = os.sched_getaffinity(0)
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    for version, kind in versions(release).items():
        os.sched_setaffinity(0, [first])  # what starts now inherits it
        with running(database, kind) as [server]:
            os.sched_setaffinity(0, others or [first])
            print(f"{database}, {version}: {measure(server, people, seconds)}")


if __name__ == "__main__":
    typer.run(main)
