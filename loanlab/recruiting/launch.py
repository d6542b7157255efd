"""What must be mended before people are recruited."""

from loanlab.core.config import Config
from loanlab.core.errors import ConfigError
from loanlab.core.gdpr import NOTICE_KEYS
from loanlab.core.study import Ending, Study
from loanlab.experiments import design_of, experiments_in
from loanlab.project import find_project
from loanlab.recruiting import prolific, recaptcha, terms
from loanlab.recruiting.futility import design_problems
from loanlab.recruiting.proofreading import wording_problems


def launch_problems(config: Config, in_memory: bool = False) -> list[str]:
    """Each is an instruction. A session for a paid platform is refused while there is one."""
    study = Study.from_config(config)
    problems = [
        f"Set {key}: under the GDPR, the consent page must say {NOTICE_KEYS[key]}."
        if key in NOTICE_KEYS
        else f"Set {key}: the consent page would show {getattr(study, key)!r}."
        for key in study.placeholders
    ]
    if not {"consent", "debrief"} <= set(config["app_sequence"]) and study.platform != "link":
        problems.append(f"Use another config: {config['name']} has no consent or payment page.")
    if study.platform == "prolific":
        problems += _code_problems(config, study)
    taken = terms.PLATFORM_CURRENCIES.get(study.platform)
    if taken and study.currency not in taken:
        platform = terms.PLATFORM_NAMES[study.platform]
        problems.append(f"Set currency to {' or '.join(taken)}: {platform} pays in no other.")
    if study.base_pay_cents(Ending.FINISHED) < (floor := terms.floor_cents(study)):
        problems.append(
            f"Raise participation_fee to {study.money.format(floor)} or more: Prolific's floor is "
            f"{study.money.format(terms.hourly_floor_cents(study))} an hour without bonuses, "
            f"and expected_minutes is {study.expected_minutes}."
        )
    if experiments_in(config):
        design, project = design_of(config), find_project()
        problems += [*design_problems(design, project), *wording_problems(design, project)]
    if missing := recaptcha.missing_key():
        problems.append(f"Set {missing} in the environment: reCAPTCHA needs both of its keys.")
    if in_memory:
        problems.append("Start the server with `loanlab serve`: this database is only in memory.")
    return problems


def verdict(config: Config, in_memory: bool = False) -> list[str]:
    """Whether the config is ready, and a numbered line for each thing to mend."""
    problems = launch_problems(config, in_memory)
    platform = terms.PLATFORM_NAMES[Study.from_config(config).platform]
    return [
        f"{config['name']} is {'not ready' if problems else 'ready'} to recruit by {platform}.",
        *(f"  {number}. {problem}" for number, problem in enumerate(problems, start=1)),
    ]


def require_ready(config: Config, in_memory: bool = False) -> None:
    if is_refused(config, in_memory):
        raise ConfigError("\n".join(verdict(config, in_memory)))


def is_refused(config: Config, in_memory: bool = False) -> bool:
    """A plain link can be tried before it is approved, but nobody is paid to read wrong words."""
    study = Study.from_config(config)
    if study.platform != "link":
        return bool(launch_problems(config, in_memory))
    if not experiments_in(config):
        return False
    pays = study.base_pay_cents(Ending.FINISHED) or terms.bonus_range_cents(config)[1]
    return bool(pays) and any(wording_problems(design_of(config), find_project()))


def _code_problems(config: Config, study: Study) -> list[str]:
    keys_by_code: dict[str, list[str]] = {}
    for way in prolific.possible_exits(config):
        keys_by_code.setdefault(way.code(study).upper(), []).append(way.key)
    return [
        f"Give {' and '.join(keys)} different codes: the code tells Prolific whether to pay."
        if code
        else f"Set a completion code, of letters and digits, in {', '.join(keys)}."
        for code, keys in keys_by_code.items()
        if not code or len(keys) > 1
    ]
