"""A session's places: who holds one, taking one, and closing the session to newcomers."""

import secrets
from hashlib import sha256
from string import ascii_lowercase

from otree.models import Participant, Session

CODE_LENGTH = 12


def place_by_label(session: Session, label: str) -> Participant | None:
    # Compared here because SQLite knows the case of ASCII letters only.
    labelled = session.pp_set.filter(Participant.label.isnot(None)).order_by(Participant.id)
    wanted = label.casefold()
    for place, found in labelled.with_entities(Participant.id, Participant.label):
        if found.casefold() == wanted:
            return Participant.objects_get(id=place)
    return None


def place_by_code(session: Session, code: str) -> Participant | None:
    return session.pp_set.filter_by(code=code, visited=True).first()  # type: ignore[no-any-return]


def free_place(session: Session) -> Participant | None:
    return session.pp_set.filter_by(visited=False).order_by(Participant.id).first()  # type: ignore[no-any-return]


def code_for(session: Session, secret: str = "") -> str:
    """A newcomer's participant code: the same for the same secret, and random without one.

    The code that a place was made with will not do. After a backup is restored, the place is free
    again, and its next holder would be taken for the first. Letters alone survive a spreadsheet.
    """
    digest = sha256(f"{session.code} {secret or secrets.token_hex()}".encode()).digest()
    return "".join(ascii_lowercase[byte % 26] for byte in digest[:CODE_LENGTH])


def is_closed(session: Session) -> bool:
    """A closed session takes no newcomers. Those under way can finish."""
    return bool(session.archived or session._vars.get("closed"))


def close(session: Session) -> None:
    session.vars["closed"] = True


def reopen(session: Session) -> None:
    session.vars["closed"] = session.archived = False
