"""The researcher's pages, inside oTree's admin. `corrections.admin` puts them in place.

To add a tab: write a `page.SessionPage`, list it there, and link it in otree/Session.html.
"""
