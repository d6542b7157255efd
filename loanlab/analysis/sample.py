"""Who took part in one study, in sentences for the methods section of a paper."""

from typing import Any

import pandas as pd
from babel import Locale

from loanlab.analysis.exports import cells
from loanlab.analysis.pools import SessionPool
from loanlab.analysis.results import Tidied
from loanlab.analysis.sentences import in_a_sentence, listed
from loanlab.core.money import Money, to_cents
from loanlab.core.study import Study
from loanlab.reporting.numbers import counted, number

_PLATFORMS = {"link": "a link", "prolific": "Prolific", "mturk": "Amazon Mechanical Turk"}


def sample_in_words(tidied: Tidied[Any], pool: SessionPool, export: pd.DataFrame) -> str:
    members = tidied.participants.loc[pool.members]
    people = members[members["included"]]
    batches = tidied.batches[tidied.batches["batch"].isin(members["batch"])]
    platforms = listed([_PLATFORMS[name] for name in _setting(members, "platform").unique()])
    known = sorted({*batches["first_day"], *batches["last_day"]} - {""})
    days = (
        f" from {known[0]} to {known[-1]}"
        if len(known) > 1
        else "".join(f" on {at}" for at in known)
    )
    sentences = [
        f"We recruited participants through {platforms}{days}, in "
        f"{counted(len(batches), 'session', 'sessions')}.",
        _exclusions(tidied, pool, export),
    ]
    if len(people):
        sentences += [*_genders(people), _languages(people), *_time(people), *_pay(people, export)]
    return " ".join(sentences)


def _exclusions(tidied: Tidied[Any], pool: SessionPool, export: pd.DataFrame) -> str:
    """Of all who came to the study's sessions, since someone who withdrew is in no study."""
    sessions = export["session.code"]
    came = tidied.screening[sessions.isin(sessions[pool.members])].query("reached > 0")
    elsewhere = [row for other in tidied.pools if other is not pool for row in other.members]
    own = came.drop(elsewhere, errors="ignore")
    reasons = own.loc[~own["included"], "explanation"].value_counts()
    lost = "; ".join(f"{in_a_sentence(str(why))}: {n:,}" for why, n in reasons.items() if n)
    text = f"Of {len(came):,} who arrived, "
    if len(own) < len(came):
        text += f"{len(came) - len(own):,} were assigned to another study. Of the rest, "
    if not lost:
        return f"{text}we excluded nobody."
    return f"{text}we excluded {reasons.sum():,} ({lost}), which left {own['included'].sum():,}."


def language_names(people: pd.DataFrame) -> "pd.Series[str]":
    codes = _setting(people, "language")
    return codes.map({code: Locale.parse(code).get_display_name("en") for code in codes.unique()})


def _setting(people: pd.DataFrame, key: str) -> "pd.Series[Any]":
    """An older export lacks the newer keys."""
    return people.reindex(columns=[key])[key].astype(object).fillna(Study.defaults()[key])


def _languages(people: pd.DataFrame) -> str:
    counts = language_names(people).value_counts()
    each = [
        f"{name} ({counted(n)})" if len(counts) > 1 else str(name) for name, n in counts.items()
    ]
    return f"The study was run in {listed(each)}."


def _genders(people: pd.DataFrame) -> list[str]:
    if "gender" not in people or people["gender"].isna().all():
        return []
    women, men = (int(people["gender"].eq(gender).sum()) for gender in ("female", "male"))
    others = len(people) - women - men
    rest = f", and {others:,} who gave another gender or none" if others else ""
    return [
        f"We analyzed {counted(women, 'woman', 'women')} and {counted(men, 'man', 'men')}{rest}."
    ]


def _time(people: pd.DataFrame) -> list[str]:
    seconds = people["total_seconds"].dropna()
    return (
        [f"It took a median of {number(seconds.median() / 60, '.1f')} minutes."]
        if len(seconds)
        else []
    )


def _pay(people: pd.DataFrame, export: pd.DataFrame) -> list[str]:
    """Amounts in different currencies are never added up."""
    sentences = []
    for currency, own in people.groupby(_setting(people, "currency")):
        money, bonus = Money(str(currency)), own["bonus"].astype(float).mean()
        fees = cells(export.loc[own.index], "session.config.participation_fee").dropna().unique()
        base = " or ".join(money.format(to_cents(fee)) for fee in fees)
        extra = f", and the mean bonus {money.format(to_cents(bonus))}" if bonus > 0 else ""
        sentences += [f"The base pay was {base}{extra}."] if base else []
    return sentences
