"""All that the tools need to know about an experiment, as one object."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from loanlab.core.columns import Columns
from loanlab.core.config import Config, Keys
from loanlab.core.declarations import Questions, as_stored
from loanlab.core.exclusions import Exclusion
from loanlab.core.factors import FactorLevel
from loanlab.core.outcomes import Outcome
from loanlab.core.questionnaire import Item, Question, Scale


class Experiment:
    """A subclass declares one experiment. `loanlab.experiments` lists them."""

    name: str
    app: str
    """The app that marks its sessions."""
    rounds: int
    """That app's number of rounds. The others have one."""
    players: Mapping[str, Columns]
    """Its apps in order, each with its player fields."""
    participant: Columns = {}
    """Its participant fields, beside those that every experiment has."""
    sections: tuple[type[Keys], ...]
    """Its own config keys."""
    declarations: type[Questions] = Questions
    scales: tuple[Scale, ...]
    exclusions: tuple[Exclusion, ...]
    """The reasons to leave someone out, in the order in which they are tried."""
    needed: Mapping[str, tuple[str, ...]] = {
        "consent": ("consented", "honeypot_filled", "recaptcha_status"),
        "debrief": ("withdrawn",),
    }
    """By app, `participant` or `session.config`: what every version has exported, and the analysis
    cannot do without. An export that lacks one was edited. Never add a newer column."""
    fixed_keys: Mapping[str, str] = {}
    """Its keys that cannot be factors, and why."""
    stored_as: Mapping[str, str] = {}
    """Its factors whose participant field is not named after their key."""
    tidy_as: Mapping[str, str] = {}
    """Its factors whose column in the tidy files is not named after their key."""
    reserved: frozenset[str] = frozenset()
    """Names that its pages and tables use, beside those of its columns."""
    cell_repeats: int = 2
    """How often a permuted block holds each cell."""

    def implied_factors(self, config: Config) -> dict[str, Sequence[FactorLevel]]:
        """The factors that a value such as `treatment="random"` stands for."""
        return {}

    def check_cell(self, config: Config) -> None:
        """Raise ConfigError unless people can take part under one cell's config."""
        for section in self.sections:
            section.from_config(config)

    def questions(self, config: Config) -> Sequence[Question | Item]:
        """All that its forms ask under this config, for translators."""
        return ()

    def shown_early(self, config: Config) -> Hashable:
        """What the pages before the task show of one cell's config."""
        return None

    def groups(self, config: Config) -> tuple[str, ...]:
        """Those within which people are assigned, if there are any."""
        return ()

    def outcomes(self, configs: Sequence[Config]) -> Sequence[Outcome]:
        """The built-in outcomes of a design whose cells have these configs."""
        return ()

    def constant_outcomes(self, config: Config) -> dict[str, str]:
        """Those that are the same for everyone under one cell's config, and why."""
        return {}

    def idle_keys(self, config: Config) -> dict[str, str]:
        """Those that change nothing for people under one cell's config, and why."""
        return {}

    def defaults(self) -> dict[str, Any]:
        sections = (self.declarations, *self.sections)
        return {key: at for section in sections for key, at in section.defaults().items()}

    def config(self, shared: Config, **keys: Any) -> dict[str, Any]:
        """A session config: `keys`, or else what all configs share, or else the defaults."""
        own = {key: shared.get(key, default) for key, default in self.defaults().items()}
        return as_stored(own | keys)
