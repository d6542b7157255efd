"""Read a population from a researcher's own table, or from the public TransRisk tables."""

from pathlib import Path

import numpy as np

from loanlab.core.arrays import Floats
from loanlab.dynamics.population import Population, group_key
from loanlab.files.sheets import Sheet, SheetError, read_sheet

MOST_GROUPS, MOST_SCORES = 6, 2_000

_FICO_GROUPS = {
    "black": "Black",
    "white": "Non- Hispanic white",
    "hispanic": "Hispanic",
    "asian": "Asian",
}
# The percentage of people in each 50-point band from 300 to 850, as in Liu et al.'s code.
_FICO_BANDS = (2.1, 4.2, 5.4, 6.5, 7.9, 9.6, 12.0, 13.8, 17.0, 15.8, 5.7)


def read_population(path: Path | str) -> Population:
    """Read a row for each group and score, with its `share` of people and its `repay_rate`.

    Shares add up to 1 within each group, or over the whole table, which then gives the groups'
    sizes. An optional `group_size` column gives them too. With neither, the groups are equal.
    """
    columns = ["group", "score", "share", "repay_rate"]
    sheet = read_sheet(path, columns, f"a table with the columns {', '.join(columns)}")
    rows_of: dict[str, dict[float, int]] = {}
    cells = zip(sheet.column("group", str), sheet.column("score", float), strict=True)
    for index, (group, score) in enumerate(cells):
        first = rows_of.setdefault(group_key(group), {}).setdefault(score, index)
        if first != index:
            earlier = sheet.row_numbers[first]
            raise sheet.error(index, f"{group} already has score {score:g}, in row {earlier}")
    scores = np.array(sorted(set().union(*rows_of.values())))
    _check_count(sheet, "groups", len(rows_of), MOST_GROUPS)
    _check_count(sheet, "different scores", len(scores), MOST_SCORES)

    share_column = _fractions(sheet, "share")
    repay_column = _fractions(sheet, "repay_rate")
    shares, repay_rates = np.zeros((2, len(rows_of), len(scores)))
    for position, row_at in enumerate(rows_of.values()):
        listed = sorted(row_at)
        rows = [row_at[score] for score in listed]
        shares[position, scores.searchsorted(listed)] = share_column[rows]
        # Loans can move people to a score that only another group's rows list.
        repay_rates[position] = np.interp(scores, listed, repay_column[rows])

    totals = shares.sum(axis=1)
    group_rows = {group: list(row_at.values()) for group, row_at in rows_of.items()}
    _check_totals(sheet, group_rows, totals)
    return Population(
        groups=tuple(rows_of),
        sizes=_group_sizes(sheet, group_rows, totals),
        scores=scores,
        shares=shares / totals[:, None],
        repay_rates=repay_rates,
        source=f"the population in {sheet.path.name}",
    )


def read_fico(folder: Path | str) -> Population:
    """The black, white, hispanic and asian groups, with percentiles turned into scores."""
    names = list(_FICO_GROUPS.values())
    totals = read_sheet(Path(folder, "totals.csv"), names)
    cdf, defaults = (
        read_sheet(Path(folder, f"transrisk_{table}_by_race_ssa.csv"), ["Score", *names])
        for table in ("cdf", "performance")
    )
    if len(totals) != 1:
        raise SheetError(f"{totals.path} should have one row of group sizes, not {len(totals)}")
    _check_count(cdf, "scores", len(cdf), MOST_SCORES)
    percentiles = _rising_to_100(cdf, "Score")
    if defaults.column("Score", float) != percentiles.tolist():
        raise SheetError(f"{defaults.path} and {cdf.path.name} do not list the same scores")
    cumulative = np.array([_rising_to_100(cdf, name) for name in names])
    return Population(
        groups=tuple(_FICO_GROUPS),
        sizes=np.array([totals.column(name, int)[0] for name in names], float),
        scores=np.interp(percentiles, np.cumsum([0, *_FICO_BANDS]), np.arange(300, 851, 50)),
        shares=np.diff(cumulative, prepend=0) / 100,
        repay_rates=1 - np.array([_percentages(defaults, name) for name in names]) / 100,
        source="the TransRisk score tables",
    )


def _check_count(sheet: Sheet, what: str, count: int, most: int) -> None:
    if not 2 <= count <= most:
        raise SheetError(f"{sheet.path} needs from 2 to {most:,} {what}, but has {count:,}")


def _fractions(sheet: Sheet, name: str) -> Floats:
    return _up_to(1, sheet, name, sheet.fractions(name))


def _percentages(sheet: Sheet, name: str) -> Floats:
    return _up_to(100, sheet, name, sheet.column(name, float))


def _up_to(highest: int, sheet: Sheet, name: str, values: list[float]) -> Floats:
    for index, value in enumerate(values):
        if not 0 <= value <= highest:
            hint = ". Write a quarter as 0.25 or 25%" if highest < value <= 100 else ""
            raise sheet.error(index, f"{name} is {value:g}, but must be from 0 to {highest}{hint}")
    return np.array(values)


def _rising_to_100(sheet: Sheet, name: str) -> Floats:
    values = _percentages(sheet, name)
    if falls := np.flatnonzero(np.diff(values) < 0).tolist():
        raise sheet.error(falls[0] + 1, f"{name} is cumulative, so it cannot fall")
    if values[-1] != 100:
        raise sheet.error(-1, f"{name} ends at {values[-1]:g}, not 100. The file may be cut short")
    return values


def _is_whole(total: float) -> bool:
    """Shares are often rounded, so their sum may miss 1 by a hundredth."""
    return 0.99 <= round(total, 9) <= 1.01


def _check_totals(sheet: Sheet, group_rows: dict[str, list[int]], totals: Floats) -> None:
    for (group, rows), total in zip(group_rows.items(), totals, strict=True):
        if total == 0 or not (_is_whole(total) or _is_whole(totals.sum())):
            raise sheet.error(
                rows[0],
                f"the shares of {group}, which start here, add up to {total:.4g}. "
                "They must add up to 1 in each group, or over the whole table",
            )


def _group_sizes(sheet: Sheet, group_rows: dict[str, list[int]], totals: Floats) -> Floats:
    if "group_size" not in sheet:
        weights = totals if _is_whole(totals.sum()) else np.ones_like(totals)
        return 10_000 * weights / float(weights.sum())
    column = sheet.optional("group_size", int)
    sizes = []
    for group, rows in group_rows.items():
        given = [(row, size) for row in rows if (size := column[row]) is not None]
        if not given:
            raise sheet.error(rows[0], f"group_size is empty for all of {group}")
        for row, size in given:
            if size <= 0 or size != given[0][1]:
                raise sheet.error(row, f"group_size is {size}, but {group} needs one size above 0")
        sizes.append(given[0][1])
    return np.array(sizes, float)
