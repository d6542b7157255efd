"""Refuse, on the page, any answer that a database cannot hold."""

import math
from typing import Any

from otree.forms.forms import ModelForm

from loanlab.core.language import _, format_count
from loanlab.web.corrections.patching import replace

MAX_CHARACTERS = 10_000  # oTree's own limit for a StringField
MAX_INTEGER = 2**31 - 1

_validate: Any = ModelForm.validate


def install() -> None:
    replace(ModelForm, "validate", _validate_storable)


def _validate_storable(self: ModelForm) -> bool:
    is_valid = bool(_validate(self))
    for field in self._fields.values():
        if not field.errors and (problem := _problem(field.data)):
            field.errors.append(problem)
            is_valid = False
    return is_valid


def _problem(answer: object) -> str | None:
    match answer:
        case str() if "\0" in answer:
            return _("This text contains a character that cannot be stored. Please retype it.")
        case str() if len(answer) > MAX_CHARACTERS:
            return _("Please use at most {limit} characters.", limit=format_count(MAX_CHARACTERS))
        case int() if abs(answer) > MAX_INTEGER:
            return _("This number is too large.")
        case float() if not math.isfinite(answer):
            return _("Please enter a number.")
    return None
