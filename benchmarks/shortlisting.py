"""The shortlisting analysis beside scipy and statsmodels, and what its app costs a loan round.

Run as `python -m benchmarks.shortlisting`.
"""

import time

from scipy import stats
from statsmodels.formula.api import mixedlm
from statsmodels.stats.anova import AnovaRM

from benchmarks.server.servers import milliseconds_a_round, running
from loanlab.analysis.shortlisting.bands import BANDS, band_of
from loanlab.analysis.shortlisting.estimates import estimate
from tests.support.shortlisting import EditedServer, WithoutShortlisting, planted


def with_libraries(ratings):
    """Less than `estimate` does: its ANOVAs and Tukey's tests, but one slope for each outcome."""
    ratings = ratings.assign(band=[band_of(gap, BANDS) for gap in ratings["parity_difference"]])
    for outcome in ("fairness", "trust"):
        value = f"{outcome}_normalized"
        by_band = ratings.groupby(["code", "task_set", "band"], as_index=False)[value].mean()
        for rows, factor in [(ratings, "parity_difference"), (by_band, "band")]:
            groups = [group for _, group in rows.groupby(factor)[value]]
            stats.f_oneway(*groups)
            stats.tukey_hsd(*groups).confidence_interval()
            if ratings["code"].nunique() <= 50:  # its design matrix grows with people squared
                AnovaRM(rows, value, "code", [factor], aggregate_func="mean").fit()
        mixedlm(
            f"{outcome} ~ parity_difference", ratings, "~parity_difference", groups="code"
        ).fit()


def cpu_seconds(action, ratings):
    start = time.process_time()
    action(ratings)
    return time.process_time() - start


def main():
    for people in (20, 400, 4000):
        ratings = planted(people, seed=people, near=-3, far=-1, trust_on_fairness=0.6)
        ours, theirs = cpu_seconds(estimate, ratings), cpu_seconds(with_libraries, ratings)
        print(
            f"{people:,} people: {ours:.2f} s, {theirs / ours:.0f} times as fast as "
            f"scipy and statsmodels ({theirs:.1f} s)"
        )
    with running("SQLite", WithoutShortlisting, EditedServer) as servers:
        servers[1].create_session("shortlisting", 200)
        sessions = {server: server.create_session("game_preview", 400) for server in servers}
        without, beside = milliseconds_a_round(sessions, turns=60).values()
    print(
        f"CPU for a loan round: {without:.2f} ms without the shortlisting app, "
        f"{beside:.2f} with it: {beside / without - 1:+.1%}"
    )


if __name__ == "__main__":
    main()
