"""The one check that a session config can run."""

from difflib import get_close_matches

from loanlab.core.config import Config
from loanlab.core.errors import ConfigError
from loanlab.core.study import Study
from loanlab.loan.procedure import Procedure, read_playable
from loanlab.loan.rules import Rules
from loanlab.shortlisting.tasks import Shortlisting

_KEYS = {key for section in (Study, Procedure, Rules, Shortlisting) for key in section.model_fields}


def check_config(config: Config) -> None:
    """Raise ConfigError, naming the key, unless every section of the config is valid."""
    check_spelling(config)
    Study.from_config(config)
    apps = config["app_sequence"]
    if "consent" in apps and "debrief" not in apps:
        raise ConfigError("app_sequence needs debrief, the last page of those who do not consent")
    if "loan_game" in apps:
        read_playable(config)
        if "debrief" in apps and "survey" not in apps:
            raise ConfigError("app_sequence needs survey, whose last page sets the bonus")
    if "shortlisting" in apps:
        Shortlisting.from_config(config)


def check_spelling(config: Config) -> None:
    """A researcher may add keys, but a misspelt one of ours would leave its default in force."""
    for key in sorted(config.keys() - _KEYS):
        if meant := get_close_matches(key.lower(), _KEYS, n=1, cutoff=0.85):
            raise ConfigError(
                f"{config['name']} has the key {key!r}: did you mean {meant[0]!r}? "
                "A key of your own needs a name less like it"
            )
