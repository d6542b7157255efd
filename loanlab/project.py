"""Find the researcher's oTree project, read its session configs, and copy it to run elsewhere."""

import re
import runpy
import shutil
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from loanlab.core import mistakes
from loanlab.core.catalogues import PROJECT_FOLDER
from loanlab.core.changes import with_changes
from loanlab.core.declarations import as_stored
from loanlab.core.errors import ConfigError, LoanlabError
from loanlab.experiments import KEY_DEFAULTS, check_spelling
from loanlab.shortlisting.task_table import read_tasks
from loanlab.shortlisting.tasks import Shortlisting

# A server that is started in an app's folder keeps its data there, with a copy of that very app.
_NOT_SOURCES = shutil.ignore_patterns("__pycache__", "__temp*", "*.env", "*db.sqlite3")


def find_project() -> Path:
    """The loanlab project that the working directory is in, or else the one that was installed."""
    package = Path(str(files("loanlab")))
    candidates = (Path.cwd(), *Path.cwd().parents, package / "_project", package.parent)
    return next(folder for folder in candidates if (folder / "consent/__init__.py").is_file())


def session_configs() -> dict[str, dict[str, Any]]:
    """Each session config in the project's settings.py, by name, with its defaults filled in."""
    project = find_project()
    try:
        settings = runpy.run_path(str(project / "settings.py"))
    except Exception as error:
        raise ConfigError(mistakes.describe(error, project)) from error
    configs: dict[str, dict[str, Any]] = {}
    for config in _with_defaults(settings):
        name = config.get("name", "")
        if not re.fullmatch(r"\w+", name, re.ASCII) or "app_sequence" not in config:
            raise ConfigError(
                f"the config {name!r} needs a name of letters, digits and _, and an app_sequence"
            )
        if name in configs:
            raise ConfigError(f"settings.py has two configs named {name}")
        check_spelling(name, config)
        configs[name] = as_stored(config)
    return configs


def _with_defaults(settings: Mapping[str, Any]) -> list[dict[str, Any]]:
    try:
        return [settings["SESSION_CONFIG_DEFAULTS"] | own for own in settings["SESSION_CONFIGS"]]
    except KeyError as error:
        raise ConfigError(f"settings.py does not set {error.args[0]}") from None
    except TypeError:
        raise ConfigError(
            "in settings.py, SESSION_CONFIG_DEFAULTS and each of SESSION_CONFIGS should be a dict"
        ) from None


def session_config(name: str, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """One session config with some values changed. Text is read as the type that it replaces."""
    configs = session_configs()
    if name not in configs:
        raise ConfigError(f"there is no config {name!r}; choose from {', '.join(configs)}")
    config = with_changes(configs[name], changes or {}, KEY_DEFAULTS)
    if config.get("task_file"):  # a faulty table is refused here, before oTree starts
        read_tasks(Shortlisting.from_config(config))
    return config


def start_project(destination: Path) -> None:
    """Give a researcher their own copy of the project."""
    if destination.exists() and any(destination.iterdir()):
        raise LoanlabError(f"{destination} is not empty: choose a new folder")
    _copy_sources(destination)


def copy_project(destination: Path) -> None:
    """Copy the project for oTree, which writes a database into whichever folder it runs from."""
    _copy_sources(destination)
    with (destination / "settings.py").open("a", encoding="utf-8") as settings:
        # A relative path in a config means from here, not from the copy.
        settings.write(f"\nSTARTED_IN = {str(Path.cwd())!r}\n")


def _copy_sources(destination: Path) -> None:
    source = find_project()
    apps = {app for config in session_configs().values() for app in config["app_sequence"]}
    if missing := sorted(app for app in apps if not (source / app).is_dir()):
        raise ConfigError(f"app_sequence names {missing[0]!r}, but {source} has no such folder")
    for folder in (*apps, "_static", "_templates"):
        shutil.copytree(source / folder, destination / folder, ignore=_NOT_SOURCES)
    if (source / PROJECT_FOLDER).is_dir():
        shutil.copytree(source / PROJECT_FOLDER, destination / PROJECT_FOLDER)
    for module in source.glob("*.py"):  # settings.py, and any code that their apps share
        shutil.copy(module, destination)
