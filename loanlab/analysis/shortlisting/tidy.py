"""The wide export as a table of ratings, checked, and divided into studies by their tasks."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import pandas as pd

from loanlab.analysis.exclusions import own_reasons, screen, shared_reasons, withhold
from loanlab.analysis.exports import (
    CODE,
    by_round,
    cells,
    designs,
    has_finished,
    is_true,
    row_error,
    rows_with_app,
)
from loanlab.analysis.headers import CONFIG
from loanlab.analysis.own_fields import own_glossary, own_headers, own_table
from loanlab.analysis.people import people_glossary, people_table
from loanlab.analysis.pools import PILOT, SessionPool, batches_table, differences
from loanlab.analysis.registration import registered
from loanlab.analysis.results import Options, Tidied
from loanlab.core.columns import Column, by_name, one_of, player_column
from loanlab.shortlisting.columns import SHORTLISTING
from loanlab.shortlisting.experiment import SHORTLISTING_EXPERIMENT as EXPERIMENT
from loanlab.shortlisting.tasks import (
    GENDERS,
    MOST_TASKS,
    RATINGS,
    ROUNDING,
    TRAINING,
    TRUST,
    Task,
)

OUTCOMES = {"fairness": "Perceived fairness", "trust": "Trust"}
ROUNDS = range(len(TRAINING) + 1, len(TRAINING) + MOST_TASKS + 1)
_ALWAYS_STORED = [*Task._fields, *(item.name for item in RATINGS)]
_NORMALIZED = "from 0 at this person's lowest to 1 at their highest. Empty if constant."
_MEASURES = by_name(
    replace(CONFIG["favored_gender"], values=one_of("counterbalanced", *GENDERS, "as_listed")),
    Column("tasks_rated", int, "Shortlists rated, without the training."),
    Column("trust", float, f"The mean of trust_1 to trust_6. Items from {TRUST.source}."),
    Column("fairness_normalized", float, f"Perceived fairness, {_NORMALIZED}"),
    Column("trust_normalized", float, f"Trust, {_NORMALIZED}"),
    Column("fairness_varies", bool, "Perceived fairness differs between this person's tasks."),
    Column("trust_varies", bool, "Trust differs between this person's tasks."),
)


def tidy_shortlisting(export: pd.DataFrame, options: Options) -> Tidied[SessionPool]:
    """Exclude, check, pool and tidy the shortlisting sessions in the result of `read_exports`."""
    whole = rows_with_app(export, EXPERIMENT.app)
    options.progress(f"Checking {len(whole):,} rows of the shortlisting experiment")
    reasons = [*shared_reasons(options.include_test_data), *options.reasons]
    began = player_column(EXPERIMENT.app, "fairness", ROUNDS[0])
    screening = screen(whole, reasons + own_reasons(EXPERIMENT, began))
    export = withhold(whole, screening)
    ratings = ratings_table(export)
    pools = registered(_pools(export, ratings), export, options)
    all_designs = [design for design, _ in designs(export, EXPERIMENT)]
    glossary = people_glossary(all_designs) | _MEASURES

    people = people_table(export, screening, pools, EXPERIMENT)
    people["favored_gender"] = cells(export, "session.config.favored_gender")
    own = own_table(export, own_headers(export, all_designs), taken=glossary)
    people = pd.concat([people.join(_summaries(ratings), on="code"), own], axis=1)
    glossary |= own_glossary(all_designs, glossary, people)
    ratings = people[["code", "study", "batch", "included"]].merge(ratings, on="code")
    batches = batches_table(whole, screening, pools)
    return Tidied(screening, people, ratings, pools, batches, glossary)


def _summaries(ratings: pd.DataFrame) -> pd.DataFrame:
    own = ratings.groupby("code")
    return pd.DataFrame(
        {
            "favored": own["favored"].first().where(own["favored"].nunique() == 1),
            "tasks_rated": own.size().astype("Int64"),
            **{f"{at}_varies": (own[at].nunique() > 1).astype("boolean") for at in OUTCOMES},
        }
    )


def ratings_table(export: pd.DataFrame) -> pd.DataFrame:
    """A row for each task that was rated, with its trust score and both ratings normalized."""
    fields = {name: name for name in SHORTLISTING}
    table = by_round(export, EXPERIMENT.app, ROUNDS, fields, signs=_ALWAYS_STORED)
    _check_tasks(table, export)
    table = table.astype(dict.fromkeys(_ALWAYS_STORED, int) | {"parity_difference": float})
    table["trust"] = TRUST.score(table) / len(TRUST.items)
    for outcome in OUTCOMES:
        table[f"{outcome}_normalized"] = normalize(table[outcome], table["code"])
    return table.reset_index(drop=True)


def normalize(ratings: "pd.Series[Any]", person: "pd.Series[str]") -> "pd.Series[float]":
    """From 0 at each person's lowest rating to 1 at their highest. Empty if those are equal."""
    own = ratings.groupby(person.to_numpy())
    lowest, highest = own.transform("min"), own.transform("max")
    return (ratings - lowest) / (highest - lowest).where(highest > lowest)


def _pools(export: pd.DataFrame, ratings: pd.DataFrame) -> list[SessionPool]:
    """Sessions share a study if their tasks and scales are the same, whoever was favoured."""
    seen = _tasks_seen(ratings)
    parts = defaultdict(list)
    for design, of_design in designs(export, EXPERIMENT):
        for _, rows in of_design.groupby("session.code", sort=False):
            if tasks := _tasks_of_session(rows, seen):
                pilot = bool(is_true(rows, PILOT).any())
                parts[pilot, tasks, frozenset(design.scales)].append((design, rows))
    pools: list[SessionPool] = []
    for (pilot, _, _), own in parts.items():
        rows = pd.concat([rows for _, rows in own]).sort_index()
        name = "shortlisting_pilot" if pilot else "shortlisting"
        if earlier := sum(pool.pilot == pilot for pool in pools):
            name += f"_{earlier + 1}"
        pools.append(SessionPool(name, own[0][0], rows.index, pilot, {}, differences(rows)))
    return pools


def _tasks_of_session(rows: pd.DataFrame, seen: dict[str, tuple[Task, ...]]) -> tuple[Task, ...]:
    """The export does not hold a session's table of tasks, so it is read off those who finished."""
    finished = rows[has_finished(rows)]
    tables = [seen.get(code, ()) for code in finished[CODE]]
    usual = Counter(tables).most_common(1)[0][0] if tables else ()
    for place, table in enumerate(tables):
        if table != usual or not table:
            cause = "this person finished, but did not rate the same tasks as their session"
            raise row_error(finished.iloc[place], cause)
    return usual


def _tasks_seen(ratings: pd.DataFrame) -> dict[str, tuple[Task, ...]]:
    """By code, in one order, and with each task turned the same way round."""
    rows = list(zip(*(ratings[name].tolist() for name in Task._fields), strict=True))
    turned = {row: max(Task(*row), Task(*row).mirrored()) for row in set(rows)}
    places = ratings.groupby("code").indices
    return {str(code): tuple(sorted(turned[rows[i]] for i in own)) for code, own in places.items()}


def _check_tasks(table: pd.DataFrame, export: pd.DataFrame) -> None:
    """`table` has the export's index."""

    def refuse(broken: "pd.Series[bool]", name: str, cause: str) -> None:
        if broken.any():
            first = table[broken].head(1)
            header = player_column("shortlisting", name, first["round"].item())
            raise row_error(export.loc[first.index].iloc[0], f"{header} {cause}")

    for name in _ALWAYS_STORED:
        refuse(table[name].isna(), name, "is empty, but this task was submitted")
    counts = Task(*(table[name].astype(float) for name in Task._fields))  # type: ignore[arg-type]
    gap: Any = abs(abs(counts.male_lead) - counts.parity_difference)
    refuse(~(gap <= ROUNDING), "parity_difference", "does not follow from this task's counts")
