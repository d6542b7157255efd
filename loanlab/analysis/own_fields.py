"""The fields that a researcher added, which are private until `own_fields` shares them."""

import re
from collections.abc import Collection, Sequence

import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype

from loanlab.analysis.headers import declared
from loanlab.core.columns import Column, Columns, by_name, merged, one_of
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


def own_glossary(all_designs: Sequence[Design], *tables: pd.DataFrame) -> Columns:
    """The fields that `own_fields` describes, each with the type that it has in these tables."""

    def described(design: Design, name: str) -> Column:
        field = design.own_fields[name]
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

    return merged(
        *(by_name(*(described(at, name) for name in at.own_fields)) for at in all_designs)
    )
