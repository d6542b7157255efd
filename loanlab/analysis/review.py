"""The sheet on which a researcher reviews free text, blind to treatment, as in Appendix C."""

import codecs
import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process

from loanlab.core.columns import Column, by_name
from loanlab.core.errors import LoanlabError
from loanlab.core.spreadsheet import unguard
from loanlab.files.sheets import FLAGS, header_key, read_sheet

FILE = "review.csv"
FEWEST_WORDS = 4
NEAR_DUPLICATE = 90  # the percentage of their characters that two answers share, in order
FEWEST_KEYS_A_CHARACTER = 0.5
MARKS = FLAGS | {"x": True, "y": True, "exclude": True, "n": False, "keep": False, "": False}
_PAIRS_COMPARED = 1_000_000

REVIEW = by_name(
    Column("exclude", str, "Put x here to leave the person out."),
    Column("note", str, "The reviewer's own remark."),
    Column("flags", str, "Signs worth a look: duplicate, near_duplicate, short, pasted."),
    Column("comment", str, "The free-text answer.", private=True),
    Column("similar_to", str, "The code of someone with much the same answer.", private=True),
)
_GENERATED = ("flags", "comment", "similar_to", "test_data")


def review_sheet(people: pd.DataFrame, marks: pd.DataFrame | None = None) -> pd.DataFrame:
    """A row for each person given, flagged answers first, with any earlier `marks` kept."""
    people = people.sort_values("code", ignore_index=True)
    comment = people["fairness_comment"].astype(object).fillna("")
    words = comment.map(lambda text: re.findall(r"\w+", text.casefold()))
    plain = words.map(" ".join)
    others = people["code"].groupby(plain)
    twin = others.shift().fillna(others.shift(-1)).where(plain != "")
    lookalike = plain.map(near_duplicates(sorted(set(plain) - {""}))).map(others.first())
    keys, pastes = people["comment_keys"].astype(float), people["comment_pastes"].astype(float)
    flags = pd.DataFrame(
        {
            "duplicate": twin.notna(),
            "near_duplicate": lookalike.notna(),
            "short": words.map(len) < FEWEST_WORDS,
            "pasted": (pastes > 0) | (keys < FEWEST_KEYS_A_CHARACTER * comment.map(len)),
        }
    )
    sheet = pd.DataFrame(
        {
            "code": people["code"],
            "exclude": "",
            "note": "",
            "flags": [", ".join(flags.columns[raised]) for raised in flags.to_numpy(dtype=bool)],
            "comment": comment,
            "similar_to": twin.astype(object).fillna(lookalike),
        }
    )
    if marks is not None:
        sheet = sheet.assign(**{name: sheet["code"].map(marks[name]) for name in marks.columns})
    order = pd.DataFrame({"clean": ~flags.any(axis=1), "plain": plain})
    return sheet.loc[order.sort_values(["clean", "plain"]).index]


def near_duplicates(texts: Sequence[str]) -> dict[str, str]:
    """For each of these distinct texts that is nearly the same as another, that other.

    Up to 1,000 texts, all pairs are compared. Beyond that, each is compared with its neighbours
    in three sort orders, so that the cost stays in proportion.
    """
    uses = Counter(word for text in texts for word in set(text.split()))

    def rarest_shared_words(text: str) -> list[tuple[int, str]]:
        return sorted((uses[word], word) for word in set(text.split()) if uses[word] > 1)

    window = max(25, _PAIRS_COMPARED // max(len(texts), 1))
    orders = [sorted(texts)]
    if len(texts) > window:
        orders.append(sorted(texts, key=lambda text: text[::-1]))
        orders.append(sorted(texts, key=rarest_shared_words))
    found = {}
    for order in orders:
        for start in range(0, len(order), window):
            near = order[start : start + 2 * window]
            scores = process.cdist(
                near[:window], near, scorer=fuzz.ratio, score_cutoff=NEAR_DUPLICATE
            )
            for first, second in np.argwhere(np.triu(scores, 1)).tolist():
                found[near[first]], found[near[second]] = near[second], near[first]
    return found


def read_marks(path: Path, codes: Collection[str] | None = None) -> pd.DataFrame:
    """The researcher's columns of a review sheet, by code. Each code must be among `codes`."""
    sheet = read_sheet(path, ["code", "exclude"], what=f"the {FILE} that loanlab wrote")
    theirs = {
        key if (key := header_key(name)) in REVIEW else name: [
            unguard(cell or "") for cell in sheet.optional(name, str)
        ]
        for name in sheet.header
        if name and header_key(name) not in ("code", *_GENERATED)
    }
    marks = pd.DataFrame(theirs, index=sheet.column("code", str), dtype=object)
    rows = zip(marks.index, marks["exclude"], marks.index.duplicated(), strict=True)
    for index, (code, mark, repeated) in enumerate(rows):
        if mark.casefold() not in MARKS:
            raise sheet.error(index, f"exclude is {mark!r:.60}, but it should be x or empty")
        if repeated:
            raise sheet.error(index, f"the code {code!r:.60} is also in an earlier row")
        if codes is not None and code not in codes:
            raise sheet.error(index, f"nobody in the export has the code {code!r:.60}")
    return marks


def marked_codes(marks: pd.DataFrame) -> list[str]:
    return [str(code) for code, mark in marks["exclude"].items() if MARKS[mark.casefold()]]


def refuse_to_lose_marks(path: Path) -> None:
    """Stop if the sheet of an earlier run has been worked on."""
    if path.exists() and (read_marks(path) != "").any(axis=None):
        raise LoanlabError(
            f"{path} has your marks. Add --review {path} to use them, or choose another --out"
        )


def mark_as_utf8(path: Path) -> None:
    """Without a byte-order mark, Excel garbles the answers and saves them in another encoding."""
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes())
