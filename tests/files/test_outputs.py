import errno
import os
import stat
import subprocess
import sys
import tarfile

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


def test_a_full_disk_is_named_and_the_earlier_results_stay(tmp_path):
    write(tmp_path, report="old")
    with (
        pytest.raises(LoanlabError, match="no room on the disk"),
        output_folder(tmp_path, "analyze"),
    ):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert contents(tmp_path) == {"report": "old"}


def test_results_are_made_with_the_permissions_of_any_other_folder(tmp_path):
    with output_folder(tmp_path / "out", "analyze") as draft:
        folders = (tmp_path / "out", draft.parent, draft)
        assert len({stat.S_IMODE(folder.stat().st_mode) for folder in folders}) == 1


def write_private(out):
    with output_folder(out, "analyze", private=True) as draft:
        (draft / "public").mkdir()
        for name in ("people [1].csv", "public/rounds.csv"):
            (draft / name).write_text("secret")


def test_private_results_go_only_where_otree_zip_does_not_look(tmp_path):
    (tmp_path / "settings.py").write_text("SESSION_CONFIGS = []")
    with pytest.raises(LoanlabError, match=r"otree zip.*-private"):
        write_private(tmp_path / "deep" / "results")
    write_private(tmp_path / "private.env" / "results")
    write(tmp_path / "synthetic", report="bots")
    otree = "import otree.main; otree.main.execute_from_command_line()"
    subprocess.run([sys.executable, "-c", otree, "zip"], cwd=tmp_path, check=True)
    with tarfile.open(next(tmp_path.glob("*.otreezip"))) as archive:
        names = archive.getnames()
    assert "synthetic/report" in names and not [name for name in names if name.endswith(".csv")]


def git(folder, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=folder, text=True).split()


def test_git_picks_up_no_private_result_even_in_a_later_repository(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    (tmp_path / "mine").touch()
    (tmp_path / "paper.tex").touch()
    write_private(tmp_path)
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", ".")
    assert git(tmp_path, "ls-files") == [".gitignore", MANIFEST, "paper.tex"]


def test_private_results_never_replace_a_file_that_git_tracks(tmp_path):
    write(tmp_path, **{"people [1].csv": "bots"})
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", ".")
    with pytest.raises(LoanlabError, match="git tracks"):
        write_private(tmp_path)
    assert contents(tmp_path) == {"people [1].csv": "bots"}
