"""All that a project's apps import. These names stay, whatever moves behind them.

`consenting`, `lessons`, `game`, `surveying`, `rating` and `debriefing` each hold the work of one
app's pages. `survey` has the loan paper's questions.
"""

from loanlab.core.language import _
from loanlab.loan import survey
from loanlab.web import consenting, debriefing, game, lessons, rating, surveying
from loanlab.web.admin.report import admin_report
from loanlab.web.bots import StudyBot, any_answers, pick, rate
from loanlab.web.cells import config_of
from loanlab.web.ending import app_after_early_exit
from loanlab.web.fields import add_fields, field, text_field, text_problem
from loanlab.web.page import StudyPage
from loanlab.web.scales import ScalesPage

__all__ = [
    "ScalesPage", "StudyBot", "StudyPage", "_", "add_fields", "admin_report", "any_answers",
    "app_after_early_exit", "config_of", "consenting", "debriefing", "field", "game", "lessons",
    "pick", "rate", "rating", "survey", "surveying", "text_field", "text_problem",
]  # fmt: skip
