"""A session config is one flat mapping, which oTree's admin can edit. We read it in sections."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from loanlab.core.errors import ConfigError

Config = Mapping[str, Any]

_IN_PLAIN_WORDS = {
    "model_type": "it should be a dictionary",
    "tuple_type": "it should be a list",
}


class Keys(BaseModel):
    """Some keys of a session config: frozen, validated and documented."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    @classmethod
    def from_config(cls, config: Config) -> Self:
        """Read this section's keys. A key that the config lacks takes its default."""
        try:
            return cls(**{key: config[key] for key in cls.model_fields if key in config})
        except ValidationError as error:
            raise ConfigError("; ".join(map(_describe, error.errors()))) from None

    @classmethod
    def read_value(cls, key: str, value: Any) -> Any:
        """One key's value in its own type, whatever the other keys are."""
        field = cls.model_fields[key]
        kind: Any = Annotated[field.annotation, field]
        try:
            return TypeAdapter(kind).validate_python(value)
        except ValidationError as error:
            raise ConfigError(_describe(error.errors()[0] | {"loc": (key,)})) from None

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """The default of each key, as the plain values that oTree can edit and export."""
        return cls().model_dump(mode="json")


def _describe(problem: ErrorDetails) -> str:
    reason = problem["msg"].removeprefix("Value error, ")
    if not problem["loc"]:
        return reason
    reason = reason.replace("Input should", "it should")
    reason = _IN_PLAIN_WORDS.get(problem["type"], reason)
    place = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"{place} is missing"
    if problem["type"] == "extra_forbidden":
        return f"there is no key {place}"
    return f"{place} cannot be {problem['input']!r:.60}: {reason}"
