"""`otree prodserver` in a copy of the project, to which the app in fixtures/probe is added."""

import csv
import io
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from loanlab.project import copy_project
from tests.support.server import Server

OTREE = [sys.executable, "-c", "import otree.main; otree.main.execute_from_command_line()"]
PROBE_SETTINGS = """
SESSION_CONFIGS.append(loan("probe", "Probe", app_sequence=["probe"], institution="King's College"))
AUTO_TABULATE_PAYOFFS = True
"""


def add_probe(project):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "probe", project / "probe")
    with (project / "settings.py").open("a", encoding="utf-8") as settings:
        settings.write(PROBE_SETTINGS)


class Prodserver(Server):
    def __init__(self, folder, **environment):
        super().__init__(folder, **environment)
        copy_project(folder)
        add_probe(folder)
        self.command = [*OTREE, "prodserver", f"127.0.0.1:{self.port}"]

    def statements(self, action):
        """The SQL that the probe app notes during an action."""
        path = "/api/export_app_custom?app=probe&function_name=custom_export_statements"
        self.rest("GET", path)
        action()
        return [row[0] for row in csv.reader(io.StringIO(self.rest("GET", path).text))]

    @contextmanager
    def held_up(self, request):
        """Make a request that the probe app holds until the block ends. Yields its future."""
        signal = self.folder / "waiting"
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(request)
            while not (signal.exists() or answer.done()):
                time.sleep(0.01)
            try:
                yield answer
            finally:
                signal.unlink()
