"""A session config is one flat mapping, which oTree's admin can edit. We read it in sections."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from loanlab.core.errors import ConfigError

Config = Mapping[str, Any]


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
    def defaults(cls) -> dict[str, Any]:
        """The default of each key, as the plain values that oTree can edit and export."""
        return cls().model_dump(mode="json")


def _describe(problem: ErrorDetails) -> str:
    reason = problem["msg"].removeprefix("Value error, ")
    if not problem["loc"]:
        return reason
    reason = reason.replace("Input should", "it should")
    return f"{problem['loc'][0]} cannot be {problem['input']!r:.60}: {reason}"
