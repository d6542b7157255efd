"""Tell each person how to be paid."""

from typing import Any

from loanlab.core.study import Study
from loanlab.recruiting.prolific import COMPLETION_ADDRESS, Exit


def way_out(study: Study, way: Exit | None, is_paid: bool, own_code: str = "") -> dict[str, Any]:
    """The variables of loanlab/way_out.html. Off Prolific, `own_code` is the completion code."""
    code = way.code(study) if way and study.platform == "prolific" else own_code
    return {
        "platform": study.platform,
        "is_paid": is_paid,
        "completion_code": code,
        "return_address": COMPLETION_ADDRESS + code,
    }
