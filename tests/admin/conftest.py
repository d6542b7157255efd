import pytest

from tests.support.browser import open_tab
from tests.support.server import PASSWORD


@pytest.fixture
def tab(browser, server):
    """The researcher's tab, logged in. It must end without a script error."""
    tab = open_tab(browser)
    tab.set_default_timeout(20_000)
    tab.goto(f"{server.url}/login")
    tab.fill("[name=username]", "admin")
    tab.fill("[name=password]", PASSWORD)
    with tab.expect_navigation():
        tab.press("[name=password]", "Enter")
    yield tab
    tab.context.close()
    assert tab.problems == []
