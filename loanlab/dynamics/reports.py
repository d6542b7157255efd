"""Write each model's tables, figures and report into a folder. Findings come from the results."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from loanlab.dynamics import findings
from loanlab.dynamics.figures import draw_outcome_curves, draw_over_time
from loanlab.dynamics.labels import FORMATS, label
from loanlab.dynamics.models import MITIGATIONS, curve_landmarks, first_step, outcome_curves
from loanlab.dynamics.population import Population
from loanlab.dynamics.scores import ScoreRule
from loanlab.reporting.figures import save_figure
from loanlab.reporting.report import Block, Bullets, Chart, Section, Table, write_report
from loanlab.reporting.tables import write_csv


class Setting(NamedTuple):
    value: Any
    default: Any


@dataclass(frozen=True)
class Run:
    """One run of a model. `settings` are listed in its report, so that it can be run again."""

    population: Population
    history: pd.DataFrame
    settings: Mapping[str, Setting]
    out: Path

    @property
    def stamp(self) -> str | None:
        return "Synthetic data" if self.population.synthetic else None

    def chart(self, name: str, figure: Figure, caption: str) -> Chart:
        svg = save_figure(figure, self.out / "figures" / name, self.stamp)
        return Chart(svg, caption, alt=f"Line chart. {caption} The next table gives key values.")

    def over_time(self, name: str, measure: str, caption: str) -> Chart:
        figure = draw_over_time(self.history, self.population.groups, measure)
        return self.chart(name, figure, caption)


def write_results(model: str, run: Run) -> list[str]:
    """Returns the findings."""
    title, findings_of, sections_of = _REPORTS[model]
    found, history, population = findings_of(run.history), run.history, run.population
    write_csv(first_step(history), run.out / "policies.csv")
    write_csv(history, run.out / "periods.csv")
    write_csv(findings.last_period(history), run.out / "final.csv")
    settings, options = [], []
    for name, setting in run.settings.items():
        value, default = (str(at).removesuffix(".0") for at in setting)
        if value != default:
            options.append(f"--{name.replace('_', '-')} {value}")
            value += f" (changed from {default})"
        settings.append({"Setting": label(name), "Value": value})
    start, scores = history.head(len(population.groups)), population.scores
    setup: list[Block] = [
        _table(start[["group", "size", "share", "mean_score"]], "The groups at the start"),
        Table(pd.DataFrame(settings), "Settings"),
        f"Scores run from {scores[0]:g} to {scores[-1]:g}, and never move beyond those ends.",
    ]
    sections = [Section("Findings", [Bullets(found)]), *sections_of(run), Section("Setup", setup)]
    changed = " ".join(options) or "the default settings"
    subtitle = f"A simulation on {population.source}, with {changed}"
    write_report(run.out / "report.html", title, sections, subtitle=subtitle, stamp=run.stamp)
    return found


def _impact(run: Run) -> list[Section]:
    rule = ScoreRule(**{name: run.settings[name].value for name in ("gain", "drop", "fade")})
    curves, policies = outcome_curves(run.population, rule), first_step(run.history)
    write_csv(curves, run.out / "outcome_curves.csv")
    one_step: list[Block] = [
        "The lender serves each group from its best score down. Repayments raise a score, and "
        "defaults lower it, within the ends of the scale.",
        Bullets(findings.of_curves(curves)),
        run.chart(
            "outcome_curves",
            draw_outcome_curves(curves, policies),
            "Each group's outcome curve, with the policies on it. Any fall is shaded.",
        ),
        _table(policies, "The first decision"),
        _table(curve_landmarks(curves), "The best of each curve, and where it is below 0"),
    ]
    caption = "Each group's mean score under each policy, against where it started."
    many_steps: list[Block] = [
        "Each period the lender sets its thresholds afresh, for the scores as they then are.",
        findings.of_fading(rule.fade),
        run.over_time("scores", "score_change", caption),
        _final_table(run.history, "score_change", "selection_rate", "profit"),
    ]
    return [Section("One step", one_step), Section("Many steps", many_steps)]


def _retention(run: Run) -> list[Section]:
    blocks: list[Block] = [
        "Each period the decision maker sets the thresholds that serve its present users best "
        "under the criterion. Some people then leave, and a fixed number arrive. A group that "
        "shrinks counts for less in the next decision.",
        run.over_time("shares", "share", "Each group's share of all people under each criterion."),
        run.over_time(
            "leaving", "leaving_rate", "The share of each group that leaves in each period."
        ),
        _final_table(run.history, "share", "size", "leaving_rate", "threshold"),
    ]
    return [Section("Over time", blocks)]


def _combined(run: Run) -> list[Section]:
    history, lowest = run.history, [findings.lowest_scoring(run.history)]
    mitigated, both = history["policy"].isin(MITIGATIONS), history["policy"] == "both_effects"
    both_first = pd.concat([history[both], history[~mitigated & ~both]])
    feedback = "share", "selection_rate", "score_change", "leaving_rate"
    effects: list[Block] = [
        "Scores bear on how many people leave, and a smaller group counts for less "
        "when the lender sets its thresholds. Running each effect alone shows what the two "
        "add to each other. Newcomers have the scores of their group as it then is.",
        findings.of_fading(run.settings["fade"].value),
        run.chart(
            "effects",
            draw_over_time(both_first, lowest, *feedback),
            "The lowest-scoring group's share, loans, scores and leaving, under each effect "
            "and both.",
        ),
        _final_table(history[~mitigated], "score_change", "share", "selection_rate"),
    ]
    mitigations: list[Block] = [
        "Each is tried alone, with both effects at work. Rebalancing gives every group the "
        "same weight in the lender's decision. The matched criterion equalises whatever makes "
        "people leave. Repayment help prevents the share of every group's defaults that is "
        "given under Settings, and the lender knows it; its cost is not counted.",
        run.chart(
            "mitigations",
            draw_over_time(history[both | mitigated], lowest, "score_change", "share"),
            "The lowest-scoring group's mean score and share, under each mitigation and none.",
        ),
        _final_table(history[both | mitigated], "score_change", "share", "profit"),
    ]
    return [Section("Each effect, and both", effects), Section("Mitigations", mitigations)]


_REPORTS = {
    "impact": ("How lending moves credit scores", findings.of_impact, _impact),
    "retention": ("Who stays under each criterion", findings.of_retention, _retention),
    "combined": ("Scores and leaving together", findings.of_combined, _combined),
}


def _final_table(history: pd.DataFrame, *columns: str) -> Table:
    final = findings.last_period(history)
    return _table(final[["policy", "group", *columns]], f"At period {final['period'].max():,}")


def _table(frame: pd.DataFrame, caption: str) -> Table:
    if "policy" in frame:
        frame = frame.assign(policy=frame["policy"].map(label))
    formats = {label(name): FORMATS[name] for name in frame.columns if name in FORMATS}
    # Rounding error could otherwise print two equal rates as 34.8% and 34.9%.
    return Table(frame.round(10).rename(columns=label), caption, formats)
