"""screens.html: every page that a participant can meet, in one file."""

import re
from collections.abc import Sequence
from importlib.resources import files

import jinja2

from loanlab.core.declarations import title_of
from loanlab.core.design import Design
from loanlab.packet.recording import BLANK_CODE, Recording, Screen, app_of
from loanlab.packet.variants import Variant

_PARTS = {"loan_game": "Game", "exits": "Turned away", "errors": "Error"}


def screens_html(design: Design, recording: Recording, variants: Sequence[Variant]) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = (files("loanlab.packet") / "screens.html").read_text("utf-8")
    html: str = environment.from_string(template).render(
        name=study_name(design),
        design=design,
        recording=recording,
        variants=variants,
        title=_title,
        blank_code=BLANK_CODE,
        styles=dict.fromkeys(style for at in variants for style in at.page.styles),
        sprites=dict.fromkeys(sprite for at in variants for sprite in at.page.sprites),
    )
    return html


def study_name(design: Design) -> str:
    return str(design.config.get("display_name", design.config["name"]))


def part_name(app: str) -> str:
    return _PARTS.get(app) or title_of(app)


def page_name(page: str) -> str:
    """`survey/AboutYou` is "About you"."""
    return title_of(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", page.partition("/")[2]))


def _title(screen: Screen) -> str:
    names = dict.fromkeys([part_name(app_of(screen.page)), page_name(screen.page)])
    return ", ".join(filter(None, [": ".join(names), screen.situation]))
