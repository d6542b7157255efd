"""Server CPU without each speed-up, beside a server that has them all.

Run as `python -m benchmarks.server.speedups`. The second server with all of them shows the noise.
"""

from functools import partial

from benchmarks.server.servers import cpu_seconds, running
from loanlab.project import find_project
from tests.support.server import Server
from tests.support.tab import Tab

MODULES = find_project().glob("loanlab/web/speedups/[a-z]*.py")
WITHOUT = ["nothing", *sorted(path.stem for path in MODULES), "all"]
PEOPLE = 20


def seconds_for_people(sessions, people):
    """The servers take turns, so that noise falls on all alike."""
    before = [cpu_seconds(session.server) for session in sessions]
    for _ in range(people):
        for session in sessions:
            Tab(session.link).go_to("Payment").close()
    return [cpu_seconds(one.server) - start for one, start in zip(sessions, before, strict=True)]


def main():
    kinds = [partial(Server, LOANLAB_WITHOUT=name) for name in ("", *WITHOUT)]
    with running("SQLite", *kinds) as servers:
        sessions = [server.create_session("study1", 2000, seed="1") for server in servers]
        seconds_for_people(sessions, 2)  # warms the caches
        usual, *others = seconds_for_people(sessions, PEOPLE)
    print(f"With all: {1000 * usual / PEOPLE:.0f} ms for a person in study1, among 2,000 places")
    for name, seconds in zip(WITHOUT, others, strict=True):
        print(f"  Without {name}: {seconds / usual - 1:+.0%}")


if __name__ == "__main__":
    main()
