"""Write a command's results without overwriting a researcher's own files.

A hidden list beside the results holds the hash of each file that loanlab wrote. Only a file that
still has that hash is replaced, or removed when a later run no longer makes it.
"""

import errno
import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from loanlab.core.errors import LoanlabError
from loanlab.files.privacy import keep_private, refuse_if_zipped

MANIFEST = ".loanlab-outputs.json"


@contextmanager
def output_folder(out: Path, command: str, *, private: bool = False) -> Iterator[Path]:
    """Yield an empty folder. If the block succeeds, its files replace `command`'s last in `out`.

    Results are `private` if they hold real people's data, which must then stay unpublished.
    """
    if out.is_file():
        raise LoanlabError(f"{out} is a file, but the results need a folder")
    if private:
        refuse_if_zipped(out)
    is_new = not out.exists()
    # Not tempfile's: on Windows, what is moved out of its folders stays closed to colleagues.
    scratch = out / f".unfinished-{uuid4().hex[:8]}"
    draft = scratch / "results"
    try:
        draft.mkdir(parents=True)
        (scratch / ".gitignore").write_text("*\n", "utf-8")  # a killed run leaves this folder
        yield draft
        if private:
            keep_private(out, sorted(path.name for path in draft.iterdir()))
        _publish(draft, out, command)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise LoanlabError(
            f"there is no room on the disk for the results in {out}. "
            "Free some space, or choose another --out"
        ) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        if is_new and out.exists() and not any(out.iterdir()):
            out.rmdir()


@contextmanager
def output_file(out: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a path to write to. If the block succeeds, that file becomes `out`."""
    if out.is_dir():
        raise LoanlabError(f"{out} is a folder, but the result needs a file name")
    with output_folder(out.parent, command=out.name, private=private) as draft:
        yield draft / out.name


def _publish(draft: Path, out: Path, command: str) -> None:
    manifest = out / MANIFEST
    try:
        written = json.loads(manifest.read_text("utf-8")) if manifest.exists() else {}
    except ValueError:
        raise LoanlabError(
            f"{manifest} is damaged, so loanlab cannot tell its files from yours. "
            "Choose another --out."
        ) from None
    ours = {entry for hashes in written.values() for entry in hashes.items()}
    new = {
        path.relative_to(draft).as_posix(): _hash(path)
        for path in draft.rglob("*")
        if path.is_file()
    }
    for name, digest in new.items():
        found = _hash(out / name)
        if found not in (None, digest) and (name, found) not in ours:
            raise LoanlabError(
                f"{out / name} is yours, or you have edited it, so nothing was written. "
                "Move it, or choose another --out."
            )
    # All that needs room on the disk comes before the first result is replaced.
    (draft / MANIFEST).write_text(json.dumps(written | {command: new}, indent=1), "utf-8")
    for name in new:  # first, because a researcher's file may be in a folder's way
        (out / name).parent.mkdir(parents=True, exist_ok=True)
    for name, digest in written.get(command, {}).items():
        if name not in new and _hash(out / name) == digest:
            (out / name).unlink()
    for name in new:
        (draft / name).replace(out / name)
    (draft / MANIFEST).replace(manifest)


def _hash(path: Path) -> str | None:
    if not path.exists():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
