import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loanlab.analysis.glossary import LOAN_RESULTS
from loanlab.analysis.public import write_public
from loanlab.analysis.results import Findings, Options
from loanlab.analysis.sharing import SUPPRESSED, suppress_small_cells
from loanlab.core.columns import merged
from loanlab.core.errors import LoanlabError
from tests.support.exports import synthetic, tidied

PERSONAL = {"bonus", "gender", "age", "race", "state", "party", "political_view", "education"}


def publish(folder, export, *share, outcome="retention"):
    found = tidied(folder, export)
    tables = {"participants": found.participants, "rounds": found.trials}
    estimated = {
        "study": found.pools[0].name,
        "outcome": outcome,
        "model": "factorial",
        "term": "constant",
    }
    tables["coefficients"] = pd.DataFrame([estimated])
    findings = Findings(
        tables, list(tables), merged(found.glossary, LOAN_RESULTS), [], [], found.pools
    )
    write_public([findings], folder / "public", Options(share=share))
    readme = " ".join((folder / "public" / "README.txt").read_text("utf-8").split())
    return pd.read_csv(folder / "public" / "participants.csv"), readme


def with_answers(export):
    parties, ages = ["Democrat"] * 10 + ["Republican"] * 10, ["young"] * 6 + ["old"] * 14
    return export.assign(**{"survey.1.player.party": parties, "survey.1.player.age": ages})


def test_no_row_has_a_bonus_or_a_demographic_and_the_readme_counts_who_can_be_linked(tmp_path):
    export = synthetic(n=20)
    people, readme = publish(tmp_path, export)
    assert PERSONAL.isdisjoint(people)
    alone = (export["participant.payoff"].value_counts() == 1).sum()
    assert f"For {alone} of these 20 people, nobody else" in readme


def test_an_outcome_that_is_not_shared_is_named_and_left_out_of_the_scripts(tmp_path):
    export = synthetic(n=20, own_fields='{"mood": {"outcome": true}}')
    people, readme = publish(tmp_path, export, outcome="mood")
    assert "mood" not in people
    assert "The estimates for mood cannot be reproduced" in readme
    assert pd.read_csv(tmp_path / "public" / "models.csv").empty


def test_an_own_field_stays_private_whatever_its_name(tmp_path):
    fields = ["survey.1.player.answer", "survey.1.player.estimate", "survey.1.player.model"]
    fields += ["loan_game.1.player.value", "loan_game.1.player.risk"]
    people, _ = publish(tmp_path, synthetic(n=8).assign(**dict.fromkeys(fields, "867530")))
    assert "risk" in people
    assert not any("867530" in at.read_text("utf-8") for at in tmp_path.glob("public/*.csv"))


def test_a_scale_may_share_its_name_with_a_column_of_the_results(tmp_path):
    publish(tmp_path, synthetic(n=4, scales='{"verdict": {"items": ["It was right."]}}'))
    assert pd.read_stata(tmp_path / "public" / "participants.dta")["verdict"].between(1, 5).all()


def test_named_columns_are_shared_and_announced(tmp_path):
    people, readme = publish(tmp_path, with_answers(synthetic(n=20)), "party")
    assert PERSONAL.intersection(people) == {"party"}
    assert "also has: party." in readme


@pytest.mark.parametrize(
    ("share", "message"),
    [
        (["party", "age"], "combination of party, age. That would single out 4 of 20"),
        (["code"], "single out 20 of 20"),
        (["partie"], "--share partie: participants.csv has no such column"),
    ],
)
def test_columns_that_single_someone_out_are_refused(share, message, tmp_path):
    with pytest.raises(LoanlabError, match=message):
        publish(tmp_path, with_answers(synthetic(n=20)), *share)
    assert not (tmp_path / "public").exists()


def test_where_people_play_their_gender_it_counts_and_no_other_gender_is_shown(tmp_path):
    export = synthetic("study3", n=20)
    export["participant.outside_groups"] = ["1"] + ["0"] * 19
    people, readme = publish(tmp_path, export)
    assert (len(people), people["outside_groups"].sum()) == (19, 0)
    assert "own gender" in readme
    export["survey.1.player.party"] = "Democrat"
    few = export[1:].groupby("participant.applicant_group").head(3).index
    export.loc[few, "survey.1.player.party"] = "Republican"
    with pytest.raises(LoanlabError, match="party, applicant_group"):
        publish(tmp_path, export, "party")


@given(st.lists(st.integers(0, 12), min_size=2, max_size=7))
def test_a_small_count_is_neither_shown_nor_given_away_by_the_total(counts):
    table = pd.DataFrame({"study": "s", "question": "q", "answer": range(len(counts)), "n": counts})
    shown = suppress_small_cells(table).set_index("answer")["n"].to_dict()
    assert all(n >= 5 for n in shown.values())
    assert sum(shown.values()) == (sum(counts) if sum(counts) >= 5 else 0)
    hidden = [n for answer, n in enumerate(counts) if n and answer not in shown]
    if SUPPRESSED in shown:
        assert len(hidden) > 1
        assert set(hidden) != {4} or max(counts) == 4


def test_the_package_needs_no_loanlab(tmp_path):
    factors = {"tone": ["plain", "warm"]}
    people, _ = publish(tmp_path, synthetic(n=8, factors=json.dumps(factors)))
    assert people["included"].tolist() == [1] * 8
    assert people["included"].dtype == int
    design = json.loads((tmp_path / "public" / "design.json").read_text("utf-8"))
    assert design["studies"]["study1"]["factors"] == factors
    assert "seed" not in str(design)
