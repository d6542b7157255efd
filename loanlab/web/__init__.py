"""What the apps share. Every app imports this package, which puts the corrections in force."""

from loanlab.web import corrections, creation
from loanlab.web.corrections import links, payments

corrections.install()
creation.install()
links.install()
payments.install()
