"""Many people in study 1 at once, each acting every 10 to 20 seconds, with the Monitor open.

Run as `python -m benchmarks.server.load [--people 500] [--seconds 90]`.
"""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import typer

from benchmarks.server.servers import DATABASES, cpu_seconds, running
from tests.support.server import Server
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


def main(people: int = 500, seconds: int = 90):
    for database in DATABASES:
        with running(database, Server) as [server]:
            session = server.create_session("study1", 2 * people)
            tabs = [settle(session, number) for number in range(people)]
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
        print(
            f"{database}: {people} people, {len(waits)} pages, {len(errors)} errors. "
            f"Page time: median {median:.0f} ms, 95% under {high:.0f}, longest {highest:.0f}. "
            f"Memory {memory.result() / 1e6:.0f} MB, {busy:.0%} of one core.",
            *map(repr, errors[:3]),
        )


if __name__ == "__main__":
    typer.run(main)
