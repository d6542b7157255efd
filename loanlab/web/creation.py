"""Check a session's config, and draw its seed, before oTree stores anything of the session."""

import sys
from typing import Any

from otree import database
from otree.models import Session
from sqlalchemy import event

from loanlab.core.draws import new_seed
from loanlab.core.errors import ConfigError
from loanlab.core.study import Study
from loanlab.experiments import check_config
from loanlab.recruiting import launch, mturk


def prepare_session(session: Session, args: Any, values: dict[str, Any]) -> None:
    # Imported late: oTree reads the session configs only once the apps are loaded.
    from otree.session import SESSION_CONFIGS_DICT

    config = values["config"]
    known = {*SESSION_CONFIGS_DICT[config["name"]], "use_browser_bots"}
    if unknown := sorted(config.keys() - known):
        raise ConfigError(f"{config['name']} has no key {', '.join(unknown)}")
    check_config(config)
    config["seed"] = Study.from_config(config).seed or str(new_seed())
    is_for_bots = sys.argv[1:2] in (["test"], ["bots"]) or config.get("use_browser_bots")
    if values["is_demo"]:
        config["platform"] = "link"  # a demo needs no ID, and must not give out completion codes
    elif not is_for_bots:
        _prepare_launch(config, bool(values["is_mturk"]))


def _prepare_launch(config: dict[str, Any], is_mturk: bool) -> None:
    platform = config["platform"]
    if is_mturk and platform != "mturk":
        raise ConfigError(
            f"this is oTree's form for MTurk, but platform is {platform!r}: "
            "set platform to mturk, or create an ordinary session"
        )
    if platform == "mturk" and not is_mturk:
        raise ConfigError(
            "platform is 'mturk', but this is not oTree's form for MTurk: "
            'on the Sessions page choose "For MTurk", or change platform'
        )
    launch.require_ready(config, in_memory=database.IN_MEMORY)
    if is_mturk:
        config["mturk_hit_settings"] = mturk.hit_settings(config)


def install() -> None:
    event.listen(Session, "init", prepare_session)
