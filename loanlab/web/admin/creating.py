"""The form that creates a session: its boxes, and reading what was typed into them."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple, get_args

from otree import settings
from otree.session import SESSION_CONFIGS_DICT

from loanlab.core.changes import changeable_keys, read_as, with_changes
from loanlab.core.config import Config, Keys
from loanlab.core.declarations import Declarations
from loanlab.core.errors import ConfigError
from loanlab.core.study import Study
from loanlab.experiments import EXPERIMENTS, KEY_DEFAULTS

_SECTIONS: tuple[type[Keys], ...] = (
    Study,
    Declarations,
    *(part for found in EXPERIMENTS for part in found.sections),
)
_DECLARED = {key: field for section in _SECTIONS for key, field in section.model_fields.items()}


class Box(NamedTuple):
    key: str
    name: str
    value: Any
    kind: str
    meaning: str
    suggestions: list[str]


def boxes(config: Config) -> list[Box]:
    return [_box(config, key) for key in changeable_keys(config)]


def _box(config: Config, key: str) -> Box:
    value, declared = config[key], _DECLARED.get(key)
    if isinstance(value, bool):
        kind = "switch"
    else:  # even a number is text, because a browser's box for numbers drops the comma of 3,60
        kind = "json" if key in Declarations.model_fields else "text"
    options = get_args(declared.annotation) if declared else ()
    return Box(
        key,
        name=f"{config['name']}.{key}",
        value=value if kind == "switch" else as_typed(value),
        kind=kind,
        meaning=(declared.description or "").replace("`", "") if declared else "",
        suggestions=[option for option in options if isinstance(option, str)],
    )


def as_typed(value: Any) -> str:
    """oTree keeps the base pay as a Decimal, which prints with a currency's sign."""
    return str(float(value) if isinstance(value, Decimal) else value)


def read_form(form: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of oTree's `create_session`. Raises ConfigError for what cannot be read."""
    config = SESSION_CONFIGS_DICT.get(str(form.get("session_config")))
    if config is None:
        raise ConfigError("choose a session config")
    typed = {
        box.key: form.get(box.name, False if box.kind == "switch" else box.value)
        for box in boxes(config)
    }
    read = read_changes(config, typed)
    people = read_as(1, "the number of participants", form.get("num_participants"))
    is_mturk = bool(form.get("is_mturk"))
    return {
        "session_config_name": config["name"],
        "num_participants": people * (settings.MTURK_NUM_PARTICIPANTS_MULTIPLE if is_mturk else 1),
        "modified_session_config_fields": read,
        "is_mturk": is_mturk,
        "room_name": form.get("room_name") or None,
        "use_browser_bots": read.get("use_browser_bots", False),
    }


def read_changes(config: Config, changes: Any) -> dict[str, Any]:
    """Over REST, a key whose value no box could hold, such as a list, can be changed too."""
    if not isinstance(changes := changes or {}, dict):
        raise ConfigError("modified_session_config_fields should give each key with its value")
    as_given = {*config, "use_browser_bots"} - {*changeable_keys(config)}
    typed = {key: given for key, given in changes.items() if key not in as_given}
    read = with_changes(config, typed, KEY_DEFAULTS)
    return changes | {key: read[key] for key in typed}


def keys_named(message: str) -> list[str]:
    """The words of a refusal that may be keys, so that the form can mark their boxes."""
    known = {key for config in SESSION_CONFIGS_DICT.values() for key in config}
    return [word for word in re.findall(r"\w+", message) if word in known]
