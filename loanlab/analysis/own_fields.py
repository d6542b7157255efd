"""The fields that a researcher added, which are private until `own_fields` shares them."""

import re
from collections.abc import Collection, Sequence
from itertools import starmap

import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype

from loanlab.analysis.headers import declared
from loanlab.core.columns import Column, Columns, by_name, merged, one_of
from loanlab.core.declarations import OwnField
from loanlab.core.design import Design

_OTREE_BOOKKEEPING = re.compile(
    r"session\..*|.*\.(id_in_group|role|payoff|id_in_subsession|round_number)|file|row"
)


def own_headers(export: pd.DataFrame, all_designs: Sequence[Design]) -> list[str]:
    """The filled columns that neither oTree, loanlab nor a design declares."""
    of_designs = {header for design in all_designs for header in design.columns}
    return [
        header
        for header in export.columns
        if not (declared(header) or header in of_designs or _OTREE_BOOKKEEPING.fullmatch(header))
        and export[header].notna().any()
    ]


def own_table(export: pd.DataFrame, headers: Sequence[str], taken: Collection[str]) -> pd.DataFrame:
    """These columns, by their field's name where that is free."""
    names = [header.rpartition(".")[2] for header in headers]
    shortest = [
        name if names.count(name) == 1 and name not in taken else f"own.{header}"
        for header, name in zip(headers, names, strict=True)
    ]
    return export[list(headers)].set_axis(shortest, axis=1)


def own_glossary(all_designs: Sequence[Design], known: Columns, *tables: pd.DataFrame) -> Columns:
    """The columns of these tables that are not `known`.

    Each has an entry, so that none can pass for a public column of the results with its name.
    """

    def described(name: str, field: OwnField) -> Column:
        meaning = field.meaning or "A field that the researcher added."
        found = [table[name] for table in tables if name in table]
        if len(found) > 1:
            meaning += f" In participants.csv, the {field.over_rounds} over the rounds."
        if all(map(is_integer_dtype, found)):
            return Column(name, int, meaning, private=not field.share)
        if all(is_integer_dtype(values) or is_float_dtype(values) for values in found):
            return Column(name, float, meaning, private=not field.share)
        answers = sorted({str(value) for values in found for value in values.dropna()})
        values = one_of(*answers) if field.share else {}
        return Column(name, str, meaning, values, private=not field.share)

    unknown = (name for table in tables for name in table.columns if name not in known)
    of_designs = (by_name(*starmap(described, at.own_fields.items())) for at in all_designs)
    return by_name(*(described(name, OwnField()) for name in unknown)) | merged(*of_designs)
