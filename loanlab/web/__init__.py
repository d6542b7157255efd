"""What the apps share. Every app imports this package, which puts the corrections in force."""

from loanlab.web import corrections, speedups
from loanlab.web.corrections import admin, links, payments, withdrawn

corrections.install()
speedups.install()
admin.install()
links.install()
payments.install()
withdrawn.install()
