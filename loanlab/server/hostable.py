"""What a new project needs to run on a host, which has only the project's own files."""

import base64
import hashlib
import shutil
import sys
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

WHEEL = "Wheel-Version: 1.0\nGenerator: loanlab\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def add_hosting_files(project: Path) -> None:
    package = Path(str(files("loanlab")))
    source = package / "_project" if (package / "_project").is_dir() else package.parent
    for name in ("Procfile", ".gitignore"):
        shutil.copy(source / name, project)
    (project / ".python-version").write_text("{}.{}\n".format(*sys.version_info))
    wheel = _pack(package, project / "vendor")
    pins = (source / "requirements.txt").read_text("utf-8").splitlines()
    lines = [
        "# oTree-may-not-overwrite-this-file",
        "# loanlab is installed from this file. Whatever has its name on PyPI is not ours.",
        f"./{wheel.relative_to(project).as_posix()}",
        *(pin for pin in pins if not pin.startswith("#")),
    ]
    (project / "requirements.txt").write_text("\n".join(lines) + "\n", "utf-8")


def _pack(package: Path, folder: Path) -> Path:
    """This very loanlab as a wheel. An installed package has no sources to build one from."""
    installed = distribution("loanlab")
    name = f"loanlab-{installed.version}"
    contents = {
        f"loanlab/{path.relative_to(package).as_posix()}": path.read_bytes()
        for path in sorted(package.rglob("*"))
        if path.is_file() and path.suffix != ".pyc"
    }
    about = {file: installed.read_text(file) or "" for file in ("METADATA", "entry_points.txt")}
    for file, text in (about | {"WHEEL": WHEEL}).items():
        contents[f"{name}.dist-info/{file}"] = text.encode()
    record = f"{name}.dist-info/RECORD"
    rows = [f"{path},sha256={_digest(data)},{len(data)}" for path, data in contents.items()]
    contents[record] = "\n".join([*rows, f"{record},,"]).encode()
    folder.mkdir()
    with ZipFile(wheel := folder / f"{name}-py3-none-any.whl", "w", ZIP_DEFLATED) as archive:
        for path, data in contents.items():
            archive.writestr(path, data)
    return wheel


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
