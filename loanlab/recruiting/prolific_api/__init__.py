"""Prolific's API. Every call blocks, so a server makes it outside its lock and its event loop."""

from loanlab.recruiting.prolific_api.client import Prolific
from loanlab.recruiting.prolific_api.connection import Connection, InDoubtError, ProlificError

__all__ = ["Connection", "InDoubtError", "Prolific", "ProlificError"]
