"""The experiments that loanlab has, and the one check that a session config can run."""

from collections.abc import Iterable
from difflib import get_close_matches

from loanlab.core.config import Config
from loanlab.core.declarations import Declarations
from loanlab.core.design import Design
from loanlab.core.errors import ConfigError
from loanlab.core.experiment import Experiment
from loanlab.core.hypotheses import read_hypotheses
from loanlab.core.study import Study
from loanlab.loan import demographics
from loanlab.loan.experiment import LOAN
from loanlab.shortlisting.experiment import SHORTLISTING_EXPERIMENT

EXPERIMENTS = (LOAN, SHORTLISTING_EXPERIMENT)
KEY_DEFAULTS = Study.defaults() | {
    k: at for found in EXPERIMENTS for k, at in found.defaults().items()
}


def experiments_in(config: Config) -> list[Experiment]:
    """Empty for a config with only a researcher's own apps."""
    return [found for found in EXPERIMENTS if found.app in config["app_sequence"]]


def experiment_of(config: Config) -> Experiment:
    if found := experiments_in(config):
        return found[0]
    apps = " or ".join(experiment.app for experiment in EXPERIMENTS)
    raise ConfigError(f"{config['name']} has no experiment: app_sequence needs {apps}")


def design_of(config: Config) -> Design:
    return Design(experiment_of(config), config)


def hides_versions(design: Design) -> bool:
    """Whether more varies between people than the bias, which has its own part of the debrief."""
    return design.declares_factors or any(at.key == "improvement" for at in design.factors)


def check_config(config: Config) -> None:
    """Raise ConfigError, naming the key, unless people can take every cell of the config."""
    factors = Declarations.from_config(config).factors
    check_spelling(config.get("name", "the config"), [*config, *factors])
    demographics.asked_in(Study.from_config(config))
    apps = config["app_sequence"]
    if "consent" in apps and "debrief" not in apps:
        raise ConfigError("app_sequence needs debrief, the last page of those who do not consent")
    if "loan_game" in apps and "debrief" in apps and "survey" not in apps:
        raise ConfigError("app_sequence needs survey, whose last page sets the bonus")
    for experiment in experiments_in(config):
        read_hypotheses(Design(experiment, config))


def check_spelling(config_name: str, keys: Iterable[str]) -> None:
    """A researcher may add keys, but a misspelt one of ours would leave its default in force."""
    for key in sorted(set(keys) - KEY_DEFAULTS.keys()):
        if meant := get_close_matches(key.lower(), KEY_DEFAULTS, n=1, cutoff=0.85):
            raise ConfigError(
                f"{config_name} has the key {key!r}: did you mean {meant[0]!r}? "
                "A key of your own needs a name less like it"
            )
