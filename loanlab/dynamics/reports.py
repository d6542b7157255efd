"""Write each model's tables, figures and report into a folder. Findings come from the results."""

from collections.abc import Mapping, Sequence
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
class Results:
    """One run of a model. `settings` are listed in its report, so that it can be run again."""

    population: Population
    history: pd.DataFrame
    settings: Mapping[str, Setting]
    out: Path

    def write_impact(self) -> list[str]:
        rule = ScoreRule(*(self.settings[name].value for name in ("gain", "drop", "fade")))
        curves = outcome_curves(self.population, rule)
        policies, groups = first_step(self.history), self.population.groups
        write_csv(curves, self.out / "outcome_curves.csv")
        one_step: list[Block] = [
            "The lender serves each group from its best score down. Repayments raise a score, and "
            "defaults lower it, within the ends of the scale.",
            Bullets(findings.of_curves(curves)),
            self._chart(
                draw_outcome_curves(curves, policies),
                "outcome_curves",
                "Each group's outcome curve, with the policies on it. Any fall is shaded.",
            ),
            _table(policies, "The first decision"),
            _table(curve_landmarks(curves), "The best of each curve, and where it is below 0"),
        ]
        many_steps: list[Block] = [
            "Each period the lender sets its thresholds afresh, for the scores as they then are.",
            self._fading,
            self._chart(
                draw_over_time(self.history, groups, "score_change"),
                "scores",
                "Each group's mean score under each policy, against where it started.",
            ),
            self._final_table("score_change", "selection_rate", "profit"),
        ]
        return self._write(
            "How lending moves credit scores",
            findings.of_impact(self.history),
            [Section("One step", one_step), Section("Many steps", many_steps)],
        )

    def write_retention(self) -> list[str]:
        groups = self.population.groups
        blocks: list[Block] = [
            "Each period the decision maker sets the thresholds that serve its present users best "
            "under the criterion. Some people then leave, and a fixed number arrive. A group that "
            "shrinks counts for less in the next decision.",
            self._chart(
                draw_over_time(self.history, groups, "share"),
                "shares",
                "Each group's share of all people under each criterion.",
            ),
            self._chart(
                draw_over_time(self.history, groups, "leaving_rate"),
                "leaving",
                "The share of each group that leaves in each period.",
            ),
            self._final_table("share", "size", "leaving_rate", "threshold"),
        ]
        found = findings.of_retention(self.history)
        return self._write("Who stays under each criterion", found, [Section("Over time", blocks)])

    def write_combined(self) -> list[str]:
        history, group = self.history, findings.lowest_scoring(self.history)
        mitigated = history["policy"].isin(MITIGATIONS)
        both = history["policy"] == "both_effects"
        measures = "score_change", "share"
        feedback = "share", "selection_rate", "score_change", "leaving_rate"
        effects: list[Block] = [
            "Scores bear on how many people leave, and a smaller group counts for less "
            "when the lender sets its thresholds. Running each effect alone shows what the two "
            "add to each other. Newcomers have the scores of their group as it then is.",
            self._fading,
            self._chart(
                draw_over_time(
                    pd.concat([history[both], history[~mitigated & ~both]]), [group], *feedback
                ),
                "effects",
                "The lowest-scoring group's share, loans, scores and leaving, under each effect "
                "and both.",
            ),
            self._final_table(*measures, "selection_rate", rows=~mitigated),
        ]
        mitigations: list[Block] = [
            "Each is tried alone, with both effects at work. Rebalancing gives every group the "
            "same weight in the lender's decision. The matched criterion equalises whatever makes "
            "people leave. Repayment help prevents the share of every group's defaults that is "
            "given under Settings, and the lender knows it; its cost is not counted.",
            self._chart(
                draw_over_time(history[both | mitigated], [group], *measures),
                "mitigations",
                "The lowest-scoring group's mean score and share, under each mitigation and none.",
            ),
            self._final_table(*measures, "profit", rows=both | mitigated),
        ]
        return self._write(
            "Scores and leaving together",
            findings.of_combined(history),
            [Section("Each effect, and both", effects), Section("Mitigations", mitigations)],
        )

    @property
    def _stamp(self) -> str | None:
        return "Synthetic data" if self.population.synthetic else None

    @property
    def _fading(self) -> str:
        return findings.of_fading(self.settings["fade"].value)

    def _chart(self, figure: Figure, name: str, caption: str) -> Chart:
        svg = save_figure(figure, self.out / "figures" / name, self._stamp)
        return Chart(svg, caption, alt=f"Line chart. {caption} The next table gives key values.")

    def _final_table(self, *columns: str, rows: "pd.Series[bool] | None" = None) -> Table:
        final = findings.last_period(self.history if rows is None else self.history[rows])
        return _table(final[["policy", "group", *columns]], f"At period {final['period'].max():,}")

    def _write(self, title: str, found: list[str], sections: Sequence[Section]) -> list[str]:
        write_csv(first_step(self.history), self.out / "policies.csv")
        write_csv(self.history, self.out / "periods.csv")
        write_csv(findings.last_period(self.history), self.out / "final.csv")
        start, scores = self.history.head(len(self.population.groups)), self.population.scores
        settings, options = [], []
        for name, setting in self.settings.items():
            value, default = (str(at).removesuffix(".0") for at in setting)
            if value != default:
                options.append(f"--{name.replace('_', '-')} {value}")
                value += f" (changed from {default})"
            settings.append({"Setting": label(name), "Value": value})
        setup: list[Block] = [
            _table(start[["group", "size", "share", "mean_score"]], "The groups at the start"),
            Table(pd.DataFrame(settings), "Settings"),
            f"Scores run from {scores[0]:g} to {scores[-1]:g}, and never move beyond those ends.",
        ]
        write_report(
            self.out / "report.html",
            title,
            [Section("Findings", [Bullets(found)]), *sections, Section("Setup", setup)],
            subtitle=f"A simulation on {self.population.source}, with "
            f"{' '.join(options) or 'the default settings'}",
            stamp=self._stamp,
        )
        return found


WRITERS = {
    "impact": Results.write_impact,
    "retention": Results.write_retention,
    "combined": Results.write_combined,
}


def _table(frame: pd.DataFrame, caption: str) -> Table:
    if "policy" in frame:
        frame = frame.assign(policy=frame["policy"].map(label))
    formats = {label(name): FORMATS[name] for name in frame.columns if name in FORMATS}
    # Rounding error could otherwise print two equal rates as 34.8% and 34.9%.
    return Table(frame.round(10).rename(columns=label), caption, formats)
