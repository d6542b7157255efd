"""The config keys in which a researcher declares a study of their own.

Each is plain data in settings.py. A session stores it as JSON text, which oTree's admin can edit
and its export can hold.
"""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainSerializer, StringConstraints, model_validator

from loanlab.core.config import Config, Keys
from loanlab.core.errors import ConfigError
from loanlab.core.questionnaire import Scale, agreement_labels, numbered
from loanlab.core.study import Language

MOST_ITEMS = 100
LONGEST_JSON = 30_000  # a spreadsheet cuts a cell short at 32,767 characters


def _from_json(declared: Any) -> Any:
    if not isinstance(declared, str):
        return {} if declared is None else declared
    if len(declared) > LONGEST_JSON:
        raise ValueError(f"it should have at most {LONGEST_JSON:,} characters")
    try:
        return json.loads(declared.strip() or "{}", object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f'it should be JSON, with "double quotes" ({error})') from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("it gives one name twice")
    return found


def _to_json(declared: Any) -> str:
    return json.dumps(declared, ensure_ascii=False) if declared else ""


JSON = BeforeValidator(_from_json), PlainSerializer(_to_json)
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]


class OwnScale(Keys):
    """One entry of `scales`."""

    items: list[Text] = Field(min_length=1, max_length=MOST_ITEMS)
    reversed: list[int] = []
    """The items that are scored in reverse, counted from 1."""
    points: int = Field(default=5, ge=2, le=11)
    labels: list[Text] = []
    """One for each point, in place of the labels of agreement."""
    title: str = ""
    source: str = ""
    language: Language = "en"
    """That of the items and labels as written here. A session in another needs a catalogue."""

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if not set(self.reversed) <= set(range(1, len(self.items) + 1)):
            raise ValueError(f"reversed should list items from 1 to {len(self.items)}")
        if self.labels and len(self.labels) != self.points:
            raise ValueError(f"labels should have one entry for each of the {self.points} points")
        return self

    def named(self, name: str) -> Scale:
        labels = tuple(self.labels) or agreement_labels(self.points)
        items = numbered(name, *self.items, reversed=self.reversed, labels=labels)
        return Scale(name, self.title or title_of(name), self.source, items)


class OwnField(Keys):
    """One entry of `own_fields`: a field that the researcher added to an app."""

    meaning: str = ""
    """For the codebook."""
    outcome: bool = False
    over_rounds: Literal["mean", "sum", "first", "last"] = "mean"
    """How a field of each round becomes one number for a person."""
    share: bool = False
    """Whether it goes into the public files."""


class Questions(Keys):
    """What every experiment lets a researcher declare."""

    scales: Annotated[dict[str, OwnScale], *JSON] = {}
    """Rating scales of your own, by name."""


class Declarations(Questions):
    """What an experiment with a design between people lets a researcher declare."""

    factors: Annotated[dict[str, list[Any]], *JSON] = {}
    """The keys that vary between people, each with its levels."""
    hypotheses: Annotated[dict[str, dict[str, Any]], *JSON] = {}
    """What you predict, by name: an outcome and a term."""
    own_fields: Annotated[dict[str, OwnField], *JSON] = {}
    """Which of the fields that you added to the apps are outcomes, and which are shared."""


def title_of(name: str) -> str:
    return name.replace("_", " ").capitalize()


def as_stored(config: Config) -> dict[str, Any]:
    """The config with its declarations as JSON text."""
    stored = dict(config)
    for key in Declarations.model_fields.keys() & config.keys():
        if not isinstance(declared := config[key], str):
            try:
                stored[key] = _to_json(_plain(declared))
            except TypeError as error:
                raise ConfigError(f"{key} should be plain data: {error}") from None
    return stored


def _plain(declared: Any) -> Any:
    """A range of levels is plain enough."""
    if isinstance(declared, Mapping):
        return {name: _plain(value) for name, value in declared.items()}
    return list(declared) if isinstance(declared, range) else declared
