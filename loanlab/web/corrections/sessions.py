"""Create a session quickly, whole and with a checked config, or say plainly why not."""

import html
import sys
import textwrap
from typing import Any

import otree.session
from otree.channels import utils as channels
from otree.channels.consumers import BaseCreateSession, WSCreateDemoSession, WSCreateSession
from otree.database import IN_MEMORY, db
from otree.middleware import lock2 as otree_lock
from otree.models import Session
from otree.session import SESSION_CONFIGS_DICT, CreateSessionInvalidArgs, SessionConfigError
from sqlalchemy import event

from loanlab.core.declarations import as_stored
from loanlab.core.draws import new_seed
from loanlab.core.errors import ConfigError, LoanlabError
from loanlab.core.language import phrasebook_for
from loanlab.core.study import Study
from loanlab.experiments import check_config
from loanlab.recruiting import launch, mturk
from loanlab.web import places
from loanlab.web.admin.creating import keys_named, read_changes, read_form
from loanlab.web.corrections import page_order
from loanlab.web.corrections.patching import replace
from loanlab.web.corrections.transactions import atomic

_create_session: Any = otree.session.create_session
_run_hooks: Any = otree.session.run_creating_session_functions


def install() -> None:
    for config in SESSION_CONFIGS_DICT.values():
        config.update(as_stored(config))
    event.listen(Session, "init", _prepare)
    replace(otree.session, "create_session", create_session)
    replace(otree.session, "run_creating_session_functions", _add_places_then_run_hooks)
    replace(BaseCreateSession, "lock", otree_lock)
    replace(WSCreateSession, "post_receive_json", _create_from_form)
    # oTree answers every form that is open, in any tab, and each then leaves its page.
    replace(WSCreateSession, "send_progress_message", WSCreateDemoSession.send_progress_message)
    for consumer in (WSCreateSession, WSCreateDemoSession):
        replace(consumer, "send_response_to_browser", _reply_plainly)


def create_session(
    session_config_name: str,
    *,
    num_participants: Any,
    modified_session_config_fields: Any = None,
    **options: Any,
) -> Any:
    """Where all are in one group, oTree makes the first place, and the rest are copied from it."""
    config = SESSION_CONFIGS_DICT.get(session_config_name)
    if config is None:
        raise CreateSessionInvalidArgs(f"there is no config {session_config_name!r}")
    size = db._db.info["places"] = num_participants
    try:
        if size is not None:
            places.check_size(size)
        with atomic():
            return _create_session(
                session_config_name,
                num_participants=1 if size and places.are_alike(config) else size,
                modified_session_config_fields=read_changes(config, modified_session_config_fields),
                **options,
            )
    except (LoanlabError, SessionConfigError) as error:
        raise CreateSessionInvalidArgs(str(error)) from None


def _prepare(_session: Session, _args: Any, values: dict[str, Any]) -> None:
    """Check the config, and draw its seed, before oTree stores anything of the session."""
    config, is_demo, is_mturk = values["config"], values["is_demo"], values["is_mturk"]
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
    launch.require_ready(config, in_memory=IN_MEMORY)
    if is_mturk:
        config["mturk_hit_settings"] = mturk.hit_settings(config)


def _add_places_then_run_hooks(session: Session, progress_message_fxn: Any) -> None:
    places.extend(session, db._db.info["places"] or session.num_participants)
    page_order.count_pages(session)
    _run_hooks(session, progress_message_fxn)


async def _create_from_form(self: WSCreateSession, form: dict[str, Any]) -> None:
    """oTree would make 2 of 2.5, and take an emptied box for its default."""
    try:
        arguments = read_form(form)
    except LoanlabError as error:
        await self.send_json(_refusal(str(error)))
        return
    await self.create_session_then_send_start_link(**arguments)
    if room := arguments["room_name"]:
        waiting = channels.room_participants_group_name(room)
        await channels.group_send(group=waiting, data={"status": "session_ready"})


async def _reply_plainly(self: BaseCreateSession, reply: dict[str, Any]) -> None:
    if "traceback" in reply:  # oTree sends these while it handles the exception
        cause = getattr(sys.exception(), "__cause__", None)
        if isinstance(cause, CreateSessionInvalidArgs):
            reply = _refusal(str(cause))
        elif isinstance(self, WSCreateSession):  # its page takes a traceback for markup
            reply["traceback"] = html.escape(reply["traceback"])
    await self.send_json(reply)


def _refusal(reason: str) -> dict[str, Any]:
    """The admin's pages show `error` on one line, and only with a `traceback`, in a <pre>."""
    first, *items = reason.split("\n")
    listed = "\n".join(textwrap.fill(item, 100, subsequent_indent=" " * 5) for item in items)
    return {
        "error": f"The session was not created: {first}",
        "traceback": f"\n{html.escape(listed)}",
        "keys": keys_named(reason),
    }
