"""Write public/, a replication package: data, design, scripts, and what can still be linked."""

import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from textwrap import fill
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

from loanlab.analysis import replication, sharing
from loanlab.analysis.codebook import stacked, write_tables
from loanlab.analysis.exports import cells
from loanlab.analysis.pools import SessionPool
from loanlab.analysis.results import Findings, Options
from loanlab.analysis.stata import write_stata
from loanlab.core.columns import Columns, merged
from loanlab.core.declarations import Declarations


def write_public(findings: Sequence[Findings], folder: Path, options: Options) -> None:
    glossary = merged(*(found.glossary for found in findings))
    tables = stacked([_offered(found, options.share) for found in findings])
    people = sharing.shared_people(tables["participants"])
    public = sharing.public_tables(tables, merged(*map(_not_private, findings)), options.share)
    for found in findings:
        if "demographics" in found.tables:
            public["demographics"] = sharing.suppress_small_cells(found.tables["demographics"])
    public = {name: _with_zeros_and_ones(table) for name, table in public.items()}
    pools = [pool for found in findings for pool in found.pools]
    public["models"] = replication.models_table(public, pools)
    public["factors"] = replication.factors_table(public["participants"], pools)
    glossary = merged(glossary, replication.GLOSSARY)
    write_tables(public, glossary, folder, options.stamp, yes_or_no="1 (yes) or 0 (no)")
    for name, table in public.items():
        if "id" in table:
            write_stata(table, glossary, folder / f"{name}.dta", options.stamp)

    replication.copy_scripts(folder)
    studies = {pool.name: _design(pool) for pool in pools}
    about = {"loanlab": version("loanlab"), "test_data": bool(options.stamp), "studies": studies}
    (folder / "design.json").write_text(json.dumps(about, indent=2, ensure_ascii=False), "utf-8")
    paragraphs = [f"{options.stamp}."] if options.stamp else []
    paragraphs += _readme(people, public, options.share)
    (folder / "README.txt").write_text(
        "\n\n".join(fill(at, 90) for at in paragraphs) + "\n", "utf-8"
    )


def _offered(found: Findings, share: Sequence[str]) -> dict[str, pd.DataFrame]:
    """A researcher's field in one experiment may bear the name of a public one in the other."""
    offered = {*_not_private(found), *share, "code"}
    tables = {name: found.tables[name] for name in found.public}
    return {
        name: table[[at for at in table if at in offered]] if "code" in table else table
        for name, table in tables.items()
    }


def _not_private(found: Findings) -> Columns:
    return {name: column for name, column in found.glossary.items() if not column.private}


def _with_zeros_and_ones(table: pd.DataFrame) -> pd.DataFrame:
    flags = [name for name, values in table.items() if infer_dtype(values) == "boolean"]
    return table.astype(dict.fromkeys(flags, "boolean")).astype(dict.fromkeys(flags, "Int64"))


def _design(pool: SessionPool) -> dict[str, Any]:
    declared = {key: pool.design.config.get(key) for key in Declarations.model_fields}
    return {
        "experiment": pool.design.experiment.name,
        "pilot": pool.pilot,
        "settings": pool.settings,
        **{key: json.loads(text) for key, text in declared.items() if text},
    }


def _readme(
    people: pd.DataFrame, public: Mapping[str, pd.DataFrame], share: Sequence[str]
) -> list[str]:
    paragraphs = [
        f"These files were made with loanlab {version('loanlab')}. codebook.csv explains every "
        "column, design.json has each study's design, and the .dta files are for Stata.",
        "`Rscript reproduce.R`, in base R, and `python reproduce.py`, on pandas and statsmodels, "
        "each fit the models of models.csv and write reproduced.csv. It has the estimates of "
        "coefficients.csv, without their intervals.",
        "The data hold those who finished, except anyone who withdrew or whose submission was "
        "returned or rejected. The main analysis uses the rows in which `included` is 1.",
        "Unless this file says otherwise, they hold no platform ID, participant or session code, "
        "nickname, free text, date, time of day, length of the whole visit, bonus or demographic "
        "answer. A researcher's own field is here only if design.json marks it as shared.",
    ]
    if unshared := set(public["coefficients"]["outcome"]) - set(public["models"]["outcome"]):
        paragraphs.append(
            f"The estimates for {', '.join(sorted(unshared))} cannot be reproduced from these "
            "files, because the researcher's `own_fields` does not share those data."
        )
    if "demographics" in public:
        paragraphs.append(
            "demographics.csv counts the answers of those analyzed. An answer that fewer than "
            f"{sharing.SMALLEST_GROUP} people gave is merged into “{sharing.SUPPRESSED}”, with a "
            "more common one where the total would otherwise give it away."
        )
    return [*paragraphs, "WHAT CAN STILL BE LINKED", *_links(people, share)]


def _links(people: pd.DataFrame, share: Sequence[str]) -> list[str]:
    links = [
        "The researcher's own files name every row. The platform knows who took part in which "
        "batch and for how long, which `batch`, `flag_too_fast` and the seconds spent on each "
        "choice may help it to match. A participant may recognize their own row."
    ]
    if people["bonus"].nunique() > 1:
        alone = (~people.duplicated(["study", "batch", "bonus"], keep=False)).sum()
        links.append(
            "The bonus can be worked out from the rounds and the final balance, and the pay list "
            "and the platform have each person's bonus beside their ID. For "
            f"{alone:,} of these {len(people):,} people, nobody else in their batch and study has "
            "the same bonus. Whoever holds that list can so find their rows, and read their "
            "choices and their ratings, those about their own attitudes included."
        )
    if cells(people, "market").notna().any():
        links.append(
            "A learning bank's shifts show in which order its applicants came, and the platform "
            "knows when each person did."
        )
    if sharing.plays_own_gender(people).any():
        links.append(
            "Where the groups are male and female, `applicant_group` is the person's own gender. "
            "Those who gave another answer are left out of these files."
        )
    if share:
        links.append(
            f"At the researcher's request, participants.csv also has: {', '.join(share)}. At least "
            f"{sharing.SMALLEST_GROUP} people share each combination of these, but whoever finds "
            "a person's row in one of the ways above learns their answers."
        )
    return links
