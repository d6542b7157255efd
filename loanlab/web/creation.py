"""Check a session's config, and draw its seed, before oTree stores anything of the session."""

import sys
from typing import Any

from otree import database

from loanlab.core.changes import changeable_keys, with_changes
from loanlab.core.config import Config
from loanlab.core.draws import new_seed
from loanlab.core.errors import ConfigError
from loanlab.core.language import phrasebook_for
from loanlab.core.study import Study
from loanlab.experiments import KEY_DEFAULTS, check_config
from loanlab.recruiting import launch, mturk


def read_changes(config: Config, changes: Any) -> dict[str, Any]:
    """Over REST, a key whose value no box could hold, such as a list, can be changed too."""
    if not isinstance(changes := changes or {}, dict):
        raise ConfigError("modified_session_config_fields should give each key with its value")
    as_given = {*config, "use_browser_bots"} - {*changeable_keys(config)}
    typed = {key: given for key, given in changes.items() if key not in as_given}
    read = with_changes(config, typed, KEY_DEFAULTS)
    return changes | {key: read[key] for key in typed}


def prepare_config(config: dict[str, Any], is_demo: bool, is_mturk: bool) -> None:
    check_config(config)
    phrasebook_for(config)  # a faulty catalogue is refused here, not on a participant's page
    config["seed"] = Study.from_config(config).seed or str(new_seed())
    is_for_bots = sys.argv[1:2] in (["test"], ["bots"]) or config.get("use_browser_bots")
    if is_demo:
        config["platform"] = "link"  # a demo needs no ID, and must not give out completion codes
    if is_demo or is_for_bots:
        return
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
