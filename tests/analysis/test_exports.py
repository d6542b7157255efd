import pandas as pd
import pytest

from loanlab.analysis.exports import read_exports
from loanlab.analysis.loan.results import loan_results
from loanlab.analysis.shortlisting.findings import shortlisting_results
from loanlab.core.errors import LoanlabError
from tests.support.exports import leave, save, synthetic, tidied

FLAGS = r"_is_bot|visited|is_demo|\.approved|consented|withdrawn|fixed_bonus|outside_groups"


def coefficients(*paths):
    return loan_results(read_exports(paths)).studies[0].coefficients.to_csv()


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return coefficients(save(synthetic(n=30), tmp_path_factory.mktemp("clean") / "wide.csv"))


def by_european_excel(export, path):
    export = export.replace(r"^(\d+)\.(\d+)$", r"\1,\2", regex=True)
    flags = export.filter(regex=FLAGS).columns
    export[flags] = export[flags].replace({"1": "TRUE", "0": "FALSE"})
    export["participant.time_started_utc"] = "01.01.2000 00:00"
    return save(export, path, sep=";", encoding="utf-8-sig", lineterminator="\r\n")


def rearranged_under_a_title(export, path):
    text = export.iloc[::-1, ::-1].rename(columns=str.upper).to_csv(index=False, sep="\t")
    path.write_bytes(f"Pilot data\n\n{text}\n\n".replace("\n", "\r\r\n").encode())
    return path


def as_a_workbook(export, path):
    typed = pd.read_csv(save(export, path), parse_dates=["participant.time_started_utc"])
    typed.to_excel(path.with_suffix(".xlsx"), index=False)
    return path.with_suffix(".xlsx")


@pytest.mark.parametrize("resave", [by_european_excel, rearranged_under_a_title, as_a_workbook])
def test_each_resaved_form_gives_the_same_coefficients(resave, clean, tmp_path):
    assert coefficients(resave(synthetic(n=30), tmp_path / "wide.csv")) == clean


def test_overlapping_downloads_count_each_person_once_at_their_latest_state(clean, tmp_path):
    early = synthetic(n=30).head(20).copy()
    leave(early, 15, "survey")
    files = (
        save(early, tmp_path / "early.csv"),
        save(synthetic(n=30).tail(20), tmp_path / "late.csv"),
    )
    assert coefficients(*files) == coefficients(*files[::-1]) == clean
    assert read_exports(files).loc[15, ["file", "row"]].tolist() == [str(files[1]), 7]


def test_a_withdrawal_in_any_download_stands(tmp_path):
    before, after = synthetic(n=5), synthetic(n=5)
    after.loc[2, "debrief.1.player.withdrawn"] = "1"
    export = read_exports([save(after, tmp_path / "a.csv"), save(before, tmp_path / "b.csv")])
    assert export["debrief.1.player.withdrawn"].tolist() == [False, False, True, False, False]


def test_guarded_text_and_a_researchers_own_fields_are_read_as_they_were_stored(tmp_path):
    export = synthetic(n=5).assign(**{"survey.1.player.zip": "02139", "survey.1.player.pets": "2"})
    export.loc[0, "survey.1.player.fairness_comment"] = "'=1+1"
    first = read_exports(save(export, tmp_path / "wide.csv")).iloc[0]
    names = [f"survey.1.player.{name}" for name in ("fairness_comment", "zip", "pets")]
    assert first[names].tolist() == ["=1+1", "02139", 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("participant.code,player.id_in_group\nabc,1\n", "is the export of one app"),
        ("participant.code,dictator.1.player.kept\nabc,1\n", "not the wide export of a loanlab"),
        ("Submission id,Status\n1,APPROVED\n", "should be oTree's all_apps_wide export"),
    ],
)
def test_another_kind_of_file_is_named_for_what_it_is(text, message, tmp_path):
    (tmp_path / "other.csv").write_text(text)
    with pytest.raises(LoanlabError, match=f"other.csv .*{message}"):
        read_exports(tmp_path / "other.csv")


def test_a_truncated_export_is_refused_at_its_last_row(tmp_path):
    path = save(synthetic(n=5), tmp_path / "wide.csv")
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(LoanlabError, match=r"wide.csv, row 6: .*cut short"):
        read_exports(path)


@pytest.mark.parametrize("column", ["debrief.1.player.withdrawn", "session.config.approval_bias"])
def test_a_column_that_decides_the_results_cannot_be_missing(column, tmp_path):
    with pytest.raises(LoanlabError, match=f"has no column {column}"):
        read_exports(save(synthetic(n=5).drop(columns=column), tmp_path / "wide.csv"))


def test_a_notebook_is_told_when_the_export_is_of_the_other_experiment(tmp_path):
    export = read_exports(save(synthetic(n=5), tmp_path / "wide.csv"))
    with pytest.raises(LoanlabError, match="no session in this export has the app shortlisting"):
        shortlisting_results(export)


def test_two_people_who_had_one_code_after_a_restore_stay_two(tmp_path):
    before = synthetic(n=3).assign(**{"participant.label": ["ann", "bob", "cy"]})
    after, code = before.copy(), before.loc[2, "participant.code"]
    newcomer = synthetic(n=4).loc[3].drop("participant.code")
    after.loc[2, newcomer.index] = newcomer
    after.loc[2, ["participant.label", "participant.time_started_utc"]] = (
        "di",
        "2040-01-01 00:00:00",
    )
    found = tidied(tmp_path, after, before)
    people = found.participants.set_index("label")
    assert people.loc[["cy", "di"], "code"].tolist() == [f"{code}-1", f"{code}-2"]
    assert len(people) == len(found.review) == found.trials["code"].nunique() == 4

    sheet = tmp_path / "review.csv"
    sheet.write_text(f"code,exclude\n{code},\n")
    assert tidied(tmp_path, after, before, review=sheet).participants["included"].all()
    sheet.write_text(f"code,exclude\n{code},x\n")
    with pytest.raises(LoanlabError, match=f"two people have had the code {code}"):
        tidied(tmp_path, after, before, review=sheet)
