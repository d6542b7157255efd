"""Write the tables, figures and report of `loanlab solve` and `loanlab power`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from loanlab.analysis.loan.figures import STANDINGS
from loanlab.analysis.models import OUTCOMES, TERMS
from loanlab.core.money import format_dollars
from loanlab.core.study import Ending
from loanlab.planning import figures
from loanlab.planning.game import Game
from loanlab.planning.optimal import expectations, policies
from loanlab.planning.power import Budget, Power
from loanlab.recruiting.terms import FEE_NOTES
from loanlab.reporting import Chart, Section, Table, save_figure, write_csv, write_report

STAMP = "Synthetic data"


def write_solution(games: Sequence[Game], discount: float | None, out: Path) -> Table:
    """Solve the games into `out`, and return the averages over start levels."""
    expected, best = expectations(games, discount), policies(games, discount)
    write_csv(expected.round(6), out / "expectations.csv")
    write_csv(best, out / "policy.csv")
    summary = _averages(expected)
    sections = []
    for cost, rows in expected.groupby("improvement_cost"):
        curves = figures.draw_expectations(rows)
        policy_map = figures.draw_policy(best[best["improvement_cost"] == cost])
        charts = [
            Chart(
                save_figure(curves, out / f"expectations_cost_{cost}"),
                "What optimal play yields over the optional rounds.",
                "Expected attempts, applications and net coins by start level, for each standing "
                "and scheme. The values are in expectations.csv.",
            ),
            Chart(
                save_figure(policy_map, out / f"policy_cost_{cost}"),
                "The best action in each round, at each level. Round 1 is a required application.",
                "A grid of rounds by levels, coloured by the best action, as listed in policy.csv.",
            ),
        ]
        sections.append(Section(f"Improvement cost {cost}", charts))
    sections.append(Section("Averages", [summary]))
    method = (
        "The exact solution, by backward induction"
        if discount is None
        else f"Value iteration with a discount of {discount:g}; coins are shown undiscounted"
    )
    write_report(out / "report.html", "Optimal play", sections, subtitle=method)
    return summary


def _averages(expected: pd.DataFrame) -> Table:
    names = {"improvement_cost": "Cost", "improvement": "Scheme", "standing": "Standing"}
    means = expected.groupby(list(names), sort=False)[list(figures.TOTALS)].mean().reset_index()
    shown = means.assign(
        improvement=means["improvement"].map(figures.SCHEMES),
        standing=means["standing"].map(STANDINGS),
    )
    return Table(
        shown.rename(columns=names | figures.TOTALS),
        "Optimal play over the optional rounds, averaged over the start levels.",
    )


def write_power(result: Power, out: Path) -> list[Table]:
    """Write the results into `out`, and return the report's two tables."""
    needed = result.needed()
    write_csv(result.curve.round(4), out / "power.csv")
    write_csv(needed, out / "sample_needed.csv")
    chart = Chart(
        save_figure(figures.draw_power(result), out / "power", STAMP),
        "Points are simulated, with 95% Monte Carlo intervals. Lines are the normal approximation.",
        "Power rises with the number of participants. The next table gives the values.",
    )
    curve, samples = _curve_table(result), _needed_table(result, needed)
    sections = [Section("Sample needed", [samples]), Section("Power curve", [chart, curve])]
    write_report(out / "report.html", "Power", sections, subtitle=describe(result), stamp=STAMP)
    return [curve, samples]


def describe(result: Power) -> str:
    return (
        f"{TERMS[result.term]} on {OUTCOMES[result.outcome].lower()}: effect {result.effect:g}, "
        f"SD {result.sd:.3g}, equivalence bounds ±{result.bound:g}. "
        f"{result.studies:,} studies of each size, seed {result.seed}."
    )


def _curve_table(result: Power) -> Table:
    def with_error(name: str) -> list[str]:
        pairs = zip(result.curve[name], result.curve[f"{name}_mc_error"], strict=True)
        return [f"{share:.1%} ± {100 * error:.1f}" for share, error in pairs]

    shown = {
        "Analyzed": result.curve["n"],
        "Power": with_error("power"),
        "Equivalence": with_error("equivalence_power"),
        "False positives": result.curve["false_positive_rate"],
        "Recruit": result.curve["recruit"],
        "Cost, $": result.curve["cost"],
    }
    return Table(
        pd.DataFrame(shown),
        "Simulated power, ± its Monte Carlo standard error.",
        {"Power": "", "Equivalence": "", "False positives": ".1%", "Cost, $": ",.0f"},
        note="Equivalence and false positives come from the same studies with no effect planted.",
    )


def _needed_table(result: Power, needed: pd.DataFrame) -> Table:
    aims = {"detect": f"Detect {result.effect:g}", "equivalence": f"Rule out ±{result.bound:g}"}
    shown = needed.replace({"aim": aims})
    return Table(
        shown.set_axis(["Aim", "Power", "Analyzed", "Recruit", "Cost, $"], axis=1),
        "Participants to analyze and to recruit, and their cost.",
        {"Power": ".0%", "Cost, $": ",.0f"},
        note=_cost_note(result.budget),
    )


def _cost_note(budget: Budget) -> str:
    study = budget.study
    pay = format_dollars(study.base_pay_cents(Ending.FINISHED) + budget.mean_bonus_cents)
    hint = " To add them, set platform to prolific or mturk." if study.platform == "link" else ""
    return (
        f"{budget.exclusion_rate:.0%} of recruits are excluded. Each recruit is paid {pay} on "
        f"average. The cost is that pay with {FEE_NOTES[study.platform]}.{hint}"
    )
