import gc
import os
import sys

import pytest
from hypothesis import settings

from tests.support.server import Server

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")

for name in ("PROLIFIC_TOKEN", "PROLIFIC_URL", "DATABASE_URL", "LOANLAB_DATA"):
    os.environ.pop(name, None)  # no test may reach a real study

# Containers often set this. Each of the tests' hundreds of processes would then compile afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

LONGEST_FILES = (
    "tests/planning/test_own_study.py",
    "tests/analysis/test_designs.py",
    "tests/test_edits.py",
    "tests/server/test_durable.py",
    "tests/loan_study/test_pages.py",
    "tests/loan_study/test_bots.py",
    "tests/admin/test_prolific_tab.py",
    "tests/recruiting/test_settling.py",
    "tests/server/test_commands.py",
)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Begin with the longest files, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(LONGEST_FILES))


def pytest_collection_finish():
    """The collector need not go through every library again, as statsmodels often asks it to."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything that a test can need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("LOANLAB_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped, which CI does not allow: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for all tests that only add sessions to it."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    from tests.support.browser import chromium_path

    executable = chromium_path()
    if executable is None:
        pytest.skip("Chromium is not on PATH; install it, or name it in CHROMIUM")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable, args=["--disable-quic"])
        yield chromium
        chromium.close()
