"""Synthetic wide exports as tables of text, for tests to edit and save."""

from functools import cache

from loanlab.analysis.exports import read_exports
from loanlab.analysis.loan.tidy import tidy_loans
from loanlab.analysis.results import Options
from loanlab.planning.synthetic import simulate
from loanlab.project import session_config


def synthetic(config="study1", n=60, seed=1, effects=None, **changes):
    """A fresh copy, with the mark of bots removed, so that it is analyzed as real data is."""
    frozen = tuple((effects or {}).items()), tuple(changes.items())
    return _simulated(config, n, seed, *frozen).copy()


@cache
def _simulated(config, n, seed, effects, changes):
    export = simulate(session_config(config, dict(changes)), n, seed, effects=dict(effects))
    text = export.astype(object).where(export.notna(), "").map(str).astype(object).copy()
    text["participant._is_bot"] = "0"
    return text


def save(export, path, **options):
    export.to_csv(path, index=False, **options)
    return path


def tidied(folder, *exports, **options):
    paths = [save(export, folder / f"wide_{n}.csv") for n, export in enumerate(exports)]
    return tidy_loans(read_exports(paths), Options(**options))


def leave(export, row, app, after_round=0):
    """Make someone close the tab in `app`, or in the game after that many rounds."""
    apps = ["consent", "tutorial", "loan_game", "survey", "debrief"]
    played = tuple(f"loan_game.{number}." for number in range(1, after_round + 1))
    later = tuple(f"{name}." for name in apps[apps.index(app) :])
    unanswered = [
        name
        for name in export.columns
        if name.startswith(later) and not name.startswith(played) and ".player." in name
    ]
    if app in apps[:2]:
        unanswered += ["participant.treatment", "participant.improvement_scheme"]
    export.loc[row, [*unanswered, "participant.ending", "participant.total_seconds"]] = ""
    export.loc[row, ["participant._current_app_name", "participant._index_in_pages"]] = [app, "0"]


def with_every_fate(export):
    """Give some people each reason for exclusion. Returns the expected reason by row."""
    stayer = export.index[(export["loan_game.10.player.action"] != "") & (export.index > 11)][0]
    leave(export, stayer, "loan_game", after_round=3)
    for row, app in enumerate(["consent", "consent", "tutorial", "tutorial", "survey"]):
        leave(export, row, app)
    edits = {
        0: ("never_arrived", "participant.visited", "0"),
        1: ("declined", "participant.ending", "declined"),
        2: ("failed_quiz", "participant.ending", "failed_quiz"),
        5: ("withdrew", "debrief.1.player.withdrawn", "1"),
        6: ("attention_check", "survey.1.player.attention_check", "5"),
        7: ("honeypot", "consent.1.player.honeypot_filled", "1"),
        8: ("recaptcha", "consent.1.player.recaptcha_status", "failed"),
        9: ("outside_groups", "participant.outside_groups", "1"),
        10: ("test_data", "participant._is_bot", "1"),
        11: ("test_data", "session.is_demo", "1"),
    }
    for row, (_, column, value) in edits.items():
        export.loc[row, column] = value
    reasons = {row: reason for row, (reason, _, _) in edits.items()}
    return reasons | dict.fromkeys([3, 4, stayer], "dropped_out")
