"""Kinds of question. One declaration drives the form, the score and the codebook."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

AGREEMENT = {1: "Strongly disagree", 2: "Disagree", 3: "Neutral", 4: "Agree", 5: "Strongly agree"}


def agreement_labels(points: int) -> tuple[str, ...]:
    """Up to seven points each have words. On a longer scale, only the two ends do."""
    strongly_no, no, neutral, yes, strongly_yes = AGREEMENT.values()
    middle = [neutral] * (points % 2)
    if points < 4:
        return no, *middle, yes
    if points < 6:
        return strongly_no, no, *middle, yes, strongly_yes
    if points < 8:
        return strongly_no, no, "Somewhat disagree", *middle, "Somewhat agree", yes, strongly_yes
    return strongly_no, *map(str, range(2, points)), strongly_yes


@dataclass(frozen=True)
class Question:
    """Pick one option. `options` maps what is stored to what is shown."""

    name: str
    text: str
    options: Mapping[str, str]


@dataclass(frozen=True)
class Item:
    """A statement that is rated from 1 up, with a label for each rating."""

    name: str
    text: str
    negative: bool = False
    labels: tuple[str, ...] = tuple(AGREEMENT.values())

    @property
    def options(self) -> dict[int, str]:
        return dict(enumerate(self.labels, start=1))

    def points(self, answer: Any) -> Any:
        return 1 + len(self.labels) - answer if self.negative else answer


def numbered(
    prefix: str, *texts: str, reversed: Collection[int] = (), labels: tuple[str, ...] = Item.labels
) -> tuple[Item, ...]:
    """The items PREFIX_1, PREFIX_2 and so on. `reversed` has the numbers of the negative ones."""
    return tuple(Item(f"{prefix}_{n}", at, n in reversed, labels) for n, at in enumerate(texts, 1))


@dataclass(frozen=True)
class Scale:
    name: str
    title: str
    source: str
    items: tuple[Item, ...]

    @property
    def possible_scores(self) -> range:
        return range(len(self.items), sum(len(item.labels) for item in self.items) + 1)

    def score(self, answers: Any) -> Any:
        """The sum of the items, negative ones reversed, from a mapping or a DataFrame."""
        return sum(item.points(answers[item.name]) for item in self.items)
