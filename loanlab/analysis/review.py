"""The sheet on which a researcher reviews free text, blind to treatment, as in Appendix C."""

import codecs
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import pandas as pd
from rapidfuzz import fuzz, process

from loanlab.analysis.exports import is_true, otree_code
from loanlab.core.columns import Column, by_name
from loanlab.core.errors import LoanlabError
from loanlab.core.signs import SIGNS
from loanlab.files.sheets import FLAGS, header_key, read_sheet
from loanlab.files.wide import texts

FILE = "review.csv"
FEWEST_WORDS = 4
NEAR_DUPLICATE = 90  # the percentage of their characters that two answers share, in order
SAME_ANSWER = 70  # the same percentage, once a spreadsheet has garbled one or cut it short
FEWEST_KEYS_A_CHARACTER = 0.5
MARKS = FLAGS | {"x": True, "y": True, "exclude": True, "n": False, "keep": False, "": False}

REVIEW = by_name(
    Column("exclude", str, "Put x here to leave the person out."),
    Column("note", str, "The reviewer's own remark."),
    Column(
        "flags", str, f"Worth a look: duplicate, near_duplicate, short, pasted, {', '.join(SIGNS)}."
    ),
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
    raised = {
        "duplicate": twin.notna(),
        "near_duplicate": lookalike.notna(),
        "short": words.map(len) < FEWEST_WORDS,
        "pasted": (pastes > 0) | (keys < FEWEST_KEYS_A_CHARACTER * comment.map(len)),
    }
    flags = pd.DataFrame(raised | {name: is_true(people, f"flag_{name}") for name in SIGNS})
    sheet = people[["code"]].assign(
        exclude="",
        note="",
        flags=[", ".join(flags.columns[own]) for own in flags.to_numpy(dtype=bool)],
        comment=comment,
        similar_to=twin.astype(object).fillna(lookalike),
    )
    if marks is not None:
        sheet = sheet.assign(**{name: sheet["code"].map(marks[name]) for name in marks.columns})
    order = pd.DataFrame({"clean": ~flags.any(axis=1), "plain": plain})
    return sheet.loc[order.sort_values(["clean", "plain"]).index]


def near_duplicates(texts: Sequence[str]) -> dict[str, str]:
    """For each of these distinct texts that is nearly the same as another, that other."""
    found = {}
    for text, others in zip(texts, _candidates(texts), strict=True):
        best = process.extractOne(text, others, scorer=fuzz.ratio, score_cutoff=NEAR_DUPLICATE)
        if best:
            found[text], found[best[0]] = best[0], text
    return found


def _candidates(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """For each text, those to compare it with: in a study of the usual size, all the later ones.

    Beyond that, the three that share most of its rarest pairs of words, so that the cost stays in
    proportion.
    """
    if len(texts) <= 1_000 and sum(map(len, texts)) <= 200_000:
        yield from (texts[place + 1 :] for place in range(len(texts)))
        return
    phrases = [list(dict.fromkeys(map(" ".join, pairwise(text.split())))) for text in texts]
    users = defaultdict(list)
    for text, own in zip(texts, phrases, strict=True):
        for phrase in own:
            users[phrase].append(text)
    for text, own in zip(texts, phrases, strict=True):
        rarest = sorted((users[phrase] for phrase in own if len(users[phrase]) > 1), key=len)[:30]
        shared = Counter(other for others in rarest for other in others[:20] if other != text)
        yield [other for other, _ in shared.most_common(3)]


def read_marks(
    path: Path, codes: Collection[str] | None = None, comments: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """The researcher's columns of a review sheet, by code.

    Each code must be among `codes`, and a marked row must have that code's answer in `comments`.
    """
    sheet = read_sheet(path, ["code", "exclude"], what=f"the {FILE} that loanlab wrote")
    theirs = {
        key if key in REVIEW else name: texts(sheet, name)
        for name in sheet.header
        if name and (key := header_key(name)) not in ("code", *_GENERATED)
    }
    marks = pd.DataFrame(theirs, index=sheet.column("code", str), dtype=object)
    rows = zip(marks.index, marks["exclude"], marks.index.duplicated(), strict=True)
    seen = texts(sheet, "comment")
    split = {otree_code(code) for code in codes or ()}.difference(codes or ())
    for index, (code, mark, repeated) in enumerate(rows):
        if mark.casefold() not in MARKS:
            raise sheet.error(index, f"exclude is {mark!r:.60}, but it should be x or empty")
        if repeated:
            raise sheet.error(index, f"the code {code!r:.60} is also in an earlier row")
        if code in split and MARKS[mark.casefold()]:
            cause = f"two people have had the code {code}. Say which: {code}-1 came before {code}-2"
            raise sheet.error(index, cause)
        both = seen[index][:200], (comments or {}).get(code, "")[:200]
        if MARKS[mark.casefold()] and all(both) and fuzz.partial_ratio(*both) < SAME_ANSWER:
            cause = f"{code} wrote another answer in this export, as after a restored backup"
            advice = "Add the export that this sheet came from, or empty a comment that you edited"
            raise sheet.error(index, f"{cause}. {advice}")
        if codes is not None and code not in codes and code not in split:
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
