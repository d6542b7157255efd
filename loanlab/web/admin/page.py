"""What the admin's new pages build on. oTree checks their login, and each form's token."""

from typing import Any

from markupsafe import escape
from otree.models import Session
from otree.templating import render
from otree.views import cbv

_AdminView: Any = cbv.AdminView
_AdminSessionPage: Any = cbv.AdminSessionPage


def tell(kind: str, text: object) -> None:
    """On the next page, as `success`, `warning` or `danger`. oTree would take it for markup."""
    cbv.enqueue_admin_message(kind, escape(text))


class AdminPage(_AdminView):  # type: ignore[misc]
    def show(self, **variables: Any) -> Any:
        """Render the template that is named after the page."""
        template = f"loanlab/admin/{type(self).__name__}.html"
        return render(template, self.get_context_data(**variables))


class SessionPage(AdminPage, _AdminSessionPage):  # type: ignore[misc]
    """Its address is /NAME/CODE."""

    session: Session
