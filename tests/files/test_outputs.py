import pytest

from loanlab.core.errors import LoanlabError
from loanlab.files.outputs import MANIFEST, output_file, output_folder


def write(out, command="analyze", **files):
    with output_folder(out, command) as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def contents(out):
    return {path.name: path.read_text() for path in out.glob("[!.]*")}


def test_a_second_run_replaces_its_own_files_and_removes_stale_ones(tmp_path):
    (tmp_path / "notes").write_text("mine")
    write(tmp_path, "solve", policy="kept")
    write(tmp_path, report="old", figure="old")
    write(tmp_path, report="new")
    assert contents(tmp_path) == {"notes": "mine", "policy": "kept", "report": "new"}


@pytest.mark.parametrize("was_ours", [True, False])
def test_a_file_that_the_researcher_wrote_or_edited_stops_the_run(tmp_path, was_ours):
    if was_ours:
        write(tmp_path, report="old")
    (tmp_path / "report").write_text("mine")
    with pytest.raises(LoanlabError, match="report is yours"):
        write(tmp_path, figure="new", report="new")
    assert contents(tmp_path) == {"report": "mine"}


def test_a_file_in_the_way_of_a_folder_stops_the_run_before_any_result_is_moved(tmp_path):
    (tmp_path / "public").write_text("mine")
    with pytest.raises(FileExistsError), output_folder(tmp_path, "analyze") as draft:
        (draft / "report").write_text("new")
        (draft / "public").mkdir()
        (draft / "public" / "data").write_text("new")
    assert contents(tmp_path) == {"public": "mine"}


def test_a_damaged_list_of_our_files_stops_the_run(tmp_path):
    write(tmp_path, report="old")
    (tmp_path / MANIFEST).write_text("<<<<<<< HEAD")
    with pytest.raises(LoanlabError, match="is damaged"):
        write(tmp_path, report="new")
    assert contents(tmp_path) == {"report": "old"}


def test_a_failed_run_leaves_nothing_behind(tmp_path):
    with pytest.raises(ZeroDivisionError), output_file(tmp_path / "new" / "a.csv") as draft:
        draft.write_text("half")
        raise ZeroDivisionError
    assert list(tmp_path.iterdir()) == []
