"""Of the hundreds of pages that the bots saw, choose those that show something new.

New is a piece of a template, a question, or a value that follows from the condition. A value that
differs between the people in one condition, such as a nickname or a balance, is not.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from loanlab.core.factors import Cell
from loanlab.packet.covering import fewest_covering
from loanlab.packet.freezing import Frozen, freeze
from loanlab.packet.recording import Recording, Screen, app_of

_MARKUP = re.compile(r"^[^<]*>|<[^>]*(>|$)")  # a piece of a template can begin or end inside a tag
_ASKED = re.compile(r'<(?:input|select|textarea)[^>]* name="(\w+)"')
Traits = frozenset[Hashable]


class Variant(NamedTuple):
    screen: Screen
    label: str
    """Who sees it."""
    page: Frozen


def variants_of(recording: Recording, project: Path) -> list[Variant]:
    """In the order in which people meet the pages."""
    by_page = defaultdict(list)
    for screen in recording.screens:
        by_page[screen.page].append(screen)
    entry = [page for page in by_page if app_of(page) == "entry"]
    shown: dict[str, set[Hashable]] = defaultdict(set)  # by app: practice is not the game
    return [
        Variant(screen, label, freeze(screen.html, project))
        for page in dict.fromkeys([*entry, *recording.pages, *by_page])
        for screen, label in _variants_of_page(by_page[page], recording, shown[app_of(page)])
    ]


def _variants_of_page(
    screens: Sequence[Screen], recording: Recording, shown: set[Hashable]
) -> list[tuple[Screen, str]]:
    if not screens:
        return []
    if screens[0].cell is None:  # outside the study, where there are no conditions
        return [(screens[0], "")]
    traits = _traits(screens)
    # Where luck plays no part, each look of the page is shown, with all the cells that have it.
    looks: dict[Traits, list[Screen]] = defaultdict(list)
    for screen, own in zip(screens, traits, strict=True):
        if screen.person == 0 and _is_free_of_luck(screen, recording.pages):
            looks[own].append(screen)
    variants = [
        (alike[0], _conditions([at.cell or 0 for at in alike], recording.cells))
        for alike in looks.values()
    ]
    shown.update(*looks)
    is_alike_for_all = len(looks) == 1 and not screens[0].round
    for place in sorted(fewest_covering(traits, shown)):
        screen = screens[place]
        cell = recording.cells[screen.cell or 0]
        has_condition = cell and not is_alike_for_all and not screen.situation
        label = f"An example from the condition {describe(cell)}" if has_condition else "An example"
        variants.append((screen, label))
    shown.update(*traits)
    return sorted(variants, key=lambda variant: variant[0].round)


def _traits(screens: Sequence[Screen]) -> list[Traits]:
    values = defaultdict(set)
    for screen in screens:
        for variable, value in screen.printed.items():
            values[variable, screen.cell].add(value)
    personal = {variable for (variable, _), found in values.items() if len(found) > 1}

    def traits_of(screen: Screen) -> Traits:
        found: set[Hashable] = {(screen.page, screen.situation)}
        found |= {piece for piece in screen.wording if _has_words(piece)}
        found |= {printed for printed in screen.printed.items() if printed[0] not in personal}
        found |= {("asks", name) for name in _ASKED.findall(screen.html)}
        if screen.round > 1:  # results differ between conditions even where their words do not
            found.add(("result in", screen.cell))
        return frozenset(found)

    return [traits_of(screen) for screen in screens]


def _has_words(piece: str) -> bool:
    return any(letter.isalpha() for letter in _MARKUP.sub("", piece))


def _is_free_of_luck(screen: Screen, pages: Sequence[str]) -> bool:
    first_of_app = next((page for page in pages if app_of(page) == app_of(screen.page)), None)
    return screen.round == 0 or (screen.round == 1 and screen.page == first_of_app)


def _conditions(places: Sequence[int], played: Sequence[Cell]) -> str:
    """These cells, by only the factors that set them apart from the others."""
    cells = [played[place] for place in places]
    if len(cells) == len(played):
        return "All conditions"
    levels = {key: list(dict.fromkeys(cell[key] for cell in cells)) for key in played[0]}
    limits = {key: at for key, at in levels.items() if len(at) < len({c[key] for c in played})}
    within = [cell for cell in played if all(cell[key] in at for key, at in limits.items())]
    if within != cells:
        return "Conditions: " + "; ".join(map(describe, cells))
    return "Condition: " + describe({key: " or ".join(map(str, at)) for key, at in limits.items()})


def describe(cell: Cell) -> str:
    return ", ".join(f"{key} = {level}" for key, level in cell.items())
