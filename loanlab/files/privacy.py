"""Keep real people's data out of what researchers publish: `otree zip`'s archive, and git."""

import re
import shutil
import subprocess
from collections.abc import Collection
from pathlib import Path

from loanlab.core.errors import LoanlabError

SKIPPED_BY_OTREE_ZIP = ".env"  # a folder whose name ends so
_HEADING = "# loanlab wrote these, and they hold people's data."


def refuse_if_zipped(folder: Path) -> None:
    """`otree zip` packs all of a project, and takes no list of files to leave out."""
    folder = folder.resolve()
    for above in (folder, *folder.parents):
        if above.name.endswith(SKIPPED_BY_OTREE_ZIP):
            return
        settings = above / "settings.py"
        if settings.is_file() and b"SESSION_CONFIGS" in settings.read_bytes():
            raise LoanlabError(
                f"nothing was written, because it would hold real people's data, and `otree zip` "
                f"packs whatever is in {above}. Move your exports, and any ledger or results, to "
                f"a folder outside it, such as {above.with_name(f'{above.name}-private')}, "
                "and run the command there"
            )


def keep_private(folder: Path, names: Collection[str]) -> None:
    """Make it safe to write people's data to these files or folders in `folder`, or refuse.

    A name may have a `*`. Git is told even where there is no repository yet.
    """
    refuse_if_zipped(folder)
    if tracked := _tracked(folder, names):
        raise LoanlabError(
            f"nothing was written, because git tracks {folder / tracked[0]}, which would hold real "
            "people's data. Choose a place outside the repository, or use `git rm --cached` first"
        )
    ignore = folder / ".gitignore"
    lines = ignore.read_bytes().splitlines() if ignore.exists() else []
    wanted = [_HEADING, *("/" + re.sub(r"[\\\[ ]", r"\\\g<0>", name) for name in names)]
    if new := [line for line in wanted if line.encode() not in lines]:
        with ignore.open("a", encoding="utf-8") as file:
            file.write("\n" * bool(lines) + "\n".join(new) + "\n")


def _tracked(folder: Path, names: Collection[str]) -> list[str]:
    """Git goes on following a file that it has, whatever .gitignore says."""
    if not shutil.which("git"):
        return []
    command = ["git", "-C", str(folder), "ls-files", "-z", "--", *names]
    listed = subprocess.run(command, capture_output=True, check=False).stdout
    return listed.decode(errors="replace").split("\0")[:-1]
