"""An export's results, with the report as plain text."""

import html
import re

from loanlab.analysis.pipeline import analyze
from loanlab.analysis.results import Options
from tests.support.exports import save


def analyzed(export, folder, **options):
    """The results' folder, and the text of its report."""
    analyze([save(export, folder / "export.csv")], folder / "out", Options(**options))
    page = (folder / "out" / "report.html").read_text("utf-8").partition("<main>")[2]
    return folder / "out", " ".join(html.unescape(re.sub("<[^>]+>", " ", page)).split())
