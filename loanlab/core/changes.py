"""Read changes to a config as they were meant: from the admin's form, REST or `--set` alike."""

import json
import re
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter, ValidationError

from loanlab.core.config import Config
from loanlab.core.declarations import Declarations
from loanlab.core.errors import ConfigError
from loanlab.core.study import Study

FIXED_KEYS = {"name", "display_name", "doc", "num_demo_participants"}
NUMBER = re.compile(r"[+-]?(\d{1,20}(\.\d{0,20})?|\.\d{1,20})(e[+-]?\d{1,2})?", re.ASCII | re.I)
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")


def changeable_keys(config: Config) -> list[str]:
    return [
        key
        for key, value in config.items()
        if key not in FIXED_KEYS and isinstance(value, bool | int | float | Decimal | str)
    ]


def with_changes(config: Config, changes: Config, defaults: Config | None = None) -> dict[str, Any]:
    """A copy of the config. Each change is read as the type of the value that it replaces.

    Where `defaults` has the key, its type counts instead: `bonus_dollars=2` can become 2.5.
    """
    keys = changeable_keys(config)
    models = {**config, **Study.defaults(), **(defaults or {})}
    changed = dict(config)
    for key, given in changes.items():
        if key not in keys:
            raise ConfigError(f"{config['name']} has no key {key!r}; choose from {', '.join(keys)}")
        changed[key] = read_as(models[key], key, given)
    for key in changes.keys() & Declarations.from_config(changed).factors.keys():
        if changed[key] != config[key]:
            raise ConfigError(f"{key} is a factor, so a value is ignored: change it in factors")
    return changed


def read_as(model: Any, key: str, given: Any) -> Any:
    """What was given for `key`, as a value of the same kind as `model`."""
    try:
        if isinstance(model, str):
            return _text(given)
        if isinstance(model, bool):
            return _truth(given)
        return _number(str(given).strip(), is_whole=isinstance(model, int))
    except ValueError as error:
        shown = "empty" if given in ("", None) else f"{given!r:.60}"
        raise ConfigError(f"{key} cannot be {shown}: {error}") from None


def _text(given: Any) -> str:
    if isinstance(given, dict | list):
        return json.dumps(given, ensure_ascii=False)
    return "" if given is None else str(given).strip()


def _truth(given: Any) -> bool:
    try:
        return TypeAdapter(bool).validate_python(given)
    except ValidationError:
        raise ValueError("it should be true or false") from None


def _number(typed: str, is_whole: bool) -> int | float:
    # Much of the world writes 3,60 for 3.60, and 1.000 for a thousand.
    if THOUSANDS_OR_DECIMALS.fullmatch(typed) and (is_whole or "," in typed):
        units, rest = re.split("[,.]", typed)
        raise ValueError(f"write {units}{rest} or {float(f'{units}.{rest}'):g}, whichever you mean")
    typed = typed.replace(",", ".")
    if not NUMBER.fullmatch(typed) or (is_whole and not float(typed).is_integer()):
        raise ValueError("it should be a whole number" if is_whole else "it should be a number")
    return int(Decimal(typed)) if is_whole else float(typed)
