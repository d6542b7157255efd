"""A draft preregistration, under the questions that AsPredicted asks."""

from loanlab.core.config import Config


def preregistration(config: Config, plan_sha256: str, n: int | None = None) -> str:
    """The draft, in Markdown. `n` is the number of usable people, as in plan.json."""
    return (
        f"# Preregistration of {config['name']}\n\nThe SHA-256 of plan.json is `{plan_sha256}`.\n"
    )
