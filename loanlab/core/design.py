"""A study as data: the factors, scales and outcomes of a session config, checked and resolved."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import isfinite, prod
from typing import Any

from loanlab.core import columns, signs
from loanlab.core.columns import Column, Columns, answer_to, player_column
from loanlab.core.config import Config
from loanlab.core.declarations import Declarations, title_of
from loanlab.core.errors import ConfigError
from loanlab.core.experiment import Experiment
from loanlab.core.factors import Cell, Factor, FactorLevel, cross, describe_cell
from loanlab.core.outcomes import Outcome
from loanlab.core.study import Study

MOST_CELLS = 512
SCALES_APP = "survey"  # the export puts declared scales under this app, in every experiment
_NAME = re.compile(r"[a-z][a-z0-9_]{0,27}")  # with an item's number, Stata's 32 characters
_WHOLE_SESSION = {*Study.model_fields, *Declarations.model_fields} | {
    "name", "display_name", "app_sequence", "doc", "num_demo_participants", "mturk_hit_settings",
    "real_world_currency_per_point",
}  # fmt: skip
# What oTree's templates and the tidy files already call something.
_RESERVED = {
    "batch", "bonus", "constant", "exclusion", "finished", "flagged", "form", "group", "id",
    "included", "last_page", "left_at", "outcome", "participant", "player", "round",
    "scale_answers", "session", "session_code", "session_config", "step", "steps", "study",
    "subsession", "test_data", "view", *(f"flag_{sign}" for sign in signs.SIGNS),
    "comment", "exclude", "flags", "note", "similar_to",  # the review sheet's, which are not shared
}  # fmt: skip
# Variables of some of our pages, where a factor of the same name would not show its level.
_ON_PAGES = {
    "attempts_left", "bank_learns", "base_pay", "bonus_rate", "by_gender", "context",
    "example_score", "final_coins", "high_score", "highest_bonus", "honeypot", "minutes", "object",
    "page_count", "page_number", "prize", "questions", "recaptcha", "results", "score_matters",
    "shows_charts", "shows_other_group", "stack", "text", "timer_text", "total", "with_appeals",
    "with_beliefs", "with_improvement",
}  # fmt: skip


class Design:
    """Making one checks every cell, and raises ConfigError for any that people could not take."""

    def __init__(self, experiment: Experiment, config: Config) -> None:
        self.experiment, self.config = experiment, config
        declared = _read_declarations(experiment, config)
        self.declares_factors = bool(declared.factors)
        """Whether `factors` is set. Values such as `treatment="random"` add factors too."""
        self.scales = tuple(scale.named(name) for name, scale in declared.scales.items())
        """The researcher's own. The experiment has the built-in ones."""
        self.own_fields = declared.own_fields
        self.hypotheses = declared.hypotheses
        """As they were declared. `core.hypotheses` gives them their meaning."""

        implied = experiment.implied_factors(config)
        levels = {key: at for key, at in implied.items() if key not in declared.factors}
        levels |= declared.factors
        if (count := prod(map(len, levels.values()))) > MOST_CELLS:
            raise ConfigError(f"factors make {count:,} cells, but the most is {MOST_CELLS}")
        self._check_names(declared)
        self.factors = tuple(self._factor(key, at) for key, at in levels.items())
        for cell in self.cells:
            self._check_cell(cell)
        self.factors = tuple(replace(f, is_early=self._is_shown_early(f)) for f in self.factors)

    @cached_property
    def cells(self) -> list[Cell]:
        return cross(self.factors)

    def cells_like(self, known: Mapping[str, Any]) -> list[Cell]:
        """The cells that are still possible for someone with these levels."""
        return [cell for cell in self.cells if known.items() <= cell.items()]

    def config_of(self, cell: Cell) -> dict[str, Any]:
        """The config that someone in this cell meets. A factor it lacks is at its first level."""
        return {**self.config, **self.cells[0], **cell}

    @cached_property
    def cell_configs(self) -> list[dict[str, Any]]:
        return [self.config_of(cell) for cell in self.cells]

    @property
    def groups(self) -> tuple[str, ...]:
        return self.experiment.groups(self.config)

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        fields = [name for name, field in self.own_fields.items() if field.outcome]
        outcomes = [
            *self.experiment.outcomes(self.cell_configs),
            *map(Outcome.of_scale, self.scales),
            *(Outcome(name, title_of(name), "units") for name in fields),
        ]
        return {outcome.name: outcome for outcome in outcomes}

    @cached_property
    def columns(self) -> Columns:
        """What this design adds to the export, by header. Each has its name in the tidy files."""
        added = [f for f in self.factors if f.stored_as not in self.experiment.participant]
        items = [item for scale in self.scales for item in scale.items]
        return {factor.header: _column_of(factor) for factor in added} | {
            player_column(SCALES_APP, item.name): replace(answer_to(item), values=item.options)
            for item in items
        }

    def is_own(self, key: str) -> bool:
        """Whether only the researcher's templates give this key a meaning."""
        return not any(key in section.model_fields for section in self.experiment.sections)

    def _factor(self, key: str, levels: Sequence[Any]) -> Factor:
        if key in _WHOLE_SESSION:
            raise ConfigError(f"{key} cannot be a factor: it holds for the whole session")
        if reason := self.experiment.fixed_keys.get(key):
            raise ConfigError(f"{key} cannot be a factor: {reason}")
        typed = _own_levels(key, levels) if self.is_own(key) else self._our_levels(key, levels)
        if len(typed) < 2 or len({str(level).casefold() for level in typed}) < len(typed):
            raise ConfigError(f"the factor {key} needs two or more levels, all different")
        stored_as = self.experiment.stored_as.get(key, key)
        return Factor(key, typed, stored_as, self.experiment.tidy_as.get(key, stored_as))

    def _our_levels(self, key: str, levels: Sequence[Any]) -> tuple[FactorLevel, ...]:
        section = next(part for part in self.experiment.sections if key in part.model_fields)
        typed = tuple(section.read_value(key, level) for level in levels)
        for level in typed:
            if key in self.experiment.implied_factors({key: level}):
                raise ConfigError(f"the factor {key} cannot have the level {level!r}: list each")
        return typed

    def _check_cell(self, cell: Cell) -> None:
        try:
            self.experiment.check_cell(self.config_of(cell))
        except ConfigError as problem:
            where = f"in the cell {describe_cell(cell)}: " if self.declares_factors else ""
            raise ConfigError(f"{where}{problem}") from None

    def _is_shown_early(self, factor: Factor) -> bool:
        """A researcher's own key may be in any template, so it counts as shown."""
        shown = self.experiment.shown_early
        return self.is_own(factor.key) or any(
            shown(config) != shown(config | {factor.key: factor.levels[0]})
            for config in self.cell_configs
            if config[factor.key] != factor.levels[0]
        )

    def _check_names(self, declared: Declarations) -> None:
        experiment = self.experiment
        tables = (columns.OTREE_PARTICIPANT, columns.PARTICIPANT, signs.COLUMNS)
        taken = _RESERVED.union(
            experiment.reserved,
            experiment.defaults(),
            Study.model_fields,
            (scale.name for scale in experiment.scales),
            experiment.participant,
            *tables,
            *experiment.players.values(),
        )
        own_keys = [k for k in declared.factors if self.is_own(k) and k not in _WHOLE_SESSION]
        _claim(own_keys, "the factor", taken | _ON_PAGES)
        taken.update(own_keys)
        _claim(declared.scales, "the scale", taken)
        _claim(declared.own_fields, "the field", taken)
        for scale in self.scales:
            if clashes := taken.intersection(item.name for item in scale.items):
                raise ConfigError(f"the scale {scale.name} makes {min(clashes)}, which is taken")


def _read_declarations(experiment: Experiment, config: Config) -> Declarations:
    declared = Declarations.from_config(config)
    for key in sorted(Declarations.model_fields.keys() - experiment.declarations.model_fields):
        if getattr(declared, key):
            raise ConfigError(f"the {experiment.name} experiment takes no {key}")
    return declared


def _claim(names: Iterable[str], what: str, taken: set[str]) -> None:
    for name in names:
        if not _NAME.fullmatch(name):
            raise ConfigError(
                f"{what} {name!r:.60} needs a name of up to 28 small letters, digits and _, "
                "which starts with a letter"
            )
        if name in taken:
            raise ConfigError(f"{what} {name} needs another name: that one is taken")
        taken.add(name)


def _own_levels(key: str, levels: Sequence[Any]) -> tuple[FactorLevel, ...]:
    kinds = {type(level) for level in levels}
    if kinds <= {int, float} and all(abs(level) < 1e15 and isfinite(level) for level in levels):
        return tuple(map(float if float in kinds else int, levels))
    is_plain = kinds == {str} and all(
        re.fullmatch(r"\w([\w .,%+-]{0,48}[\w%])?", at) for at in levels
    )
    if is_plain or kinds == {bool}:
        return tuple(levels)
    raise ConfigError(
        f"the levels of {key} should be all numbers, all true or false, or all short names "
        'such as "warm". A template can choose a longer text by the name'
    )


def _column_of(factor: Factor) -> Column:
    kind = type(factor.levels[0])
    values = {} if kind is bool else {level: str(level) for level in factor.levels}
    return Column(factor.column, kind, f"The level of {factor.key} that was assigned.", values)
