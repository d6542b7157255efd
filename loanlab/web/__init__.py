"""What the apps share. Every app imports this package, which puts the corrections in force."""

from loanlab.web import corrections, speedups

corrections.install()
speedups.install()
