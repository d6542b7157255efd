"""Which Prolific studies a session's people come from. There should be just one."""

from collections import Counter

from otree.database import db
from otree.models import Participant, Session

STUDY = "prolific_study_id"  # in the vars of a person, and of a session that has chosen its own


def own_study(session: Session) -> str | None:
    """The one study whose links are admitted, once it is published or chosen."""
    return session._vars.get(STUDY)  # type: ignore[no-any-return]


def keep_for_study(session: Session, study: str | None) -> None:
    session.vars.update({STUDY: study, "strangers": 0})


def arrivals(session: Session) -> Counter[str]:
    """How many people came from each study. Format 1 kept no count."""
    if session.config.get("platform") != "prolific" or "study_arrivals" in session._vars:
        return Counter(session._vars.get("study_arrivals"))
    stored = session.pp_set.filter_by(visited=True).with_entities(Participant._vars)
    return Counter(found[STUDY] for (found,) in stored if found.get(STUDY))


def count_newcomer(session: Session, study: str) -> None:
    session.vars["study_arrivals"] = dict(arrivals(session) + Counter([study]))


def count_stranger(session: Session) -> None:
    """Someone whom another study sent here, and who is turned away."""
    session.vars["strangers"] = session._vars.get("strangers", 0) + 1
    db._db.commit()  # a request that is refused would be rolled back


def mix_up(session: Session) -> str:
    """What the researcher must know about other studies, if anything."""
    if strangers := session._vars.get("strangers"):
        visits = "1 visit" if strangers == 1 else f"{strangers:,} visits"
        return f"Another Prolific study has this session’s link: {visits} turned away."
    if not own_study(session) and len(found := arrivals(session)) > 1:
        return f"People have come from {len(found)} Prolific studies."
    return ""
