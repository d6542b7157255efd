"""Corrections to oTree 6.0.15, made in memory as soon as an app imports `loanlab.web`.

Fault of oTree                             Cure                                     Module
-----------------------------------------  ---------------------------------------  ------------
The Data tab undoes answers                A connection for each request            connections
A new field gives errors on old data       Add it at start, after a backup          connections
`otree test` asks to delete the real data  Keep them in the data folder             connections
A moved page sends people astray           Stop the start, or close the session     page_order
A request that fails still pays            One commit, at the end                   transactions
Opening the Monitor hangs the server       Send from the event loop only            sockets
A socket without the login is obeyed       Refuse it before it opens                sockets
Another site's page can open a socket      Check its Origin                         sockets
Logout leaves cookies and sockets working  A token that the server forgets          login
Passwords can be tried at full speed       One a second for each address            login
An odd method, header or cookie is a 500   Refuse it                                malformed
Half-sent requests use up the open files   Close the late and the oldest            waiting
A failed creation leaves half a session    One transaction, under the lock          sessions
A refused config shows a traceback         Show the message alone                   sessions
A typo in a config gives its default       Read it as meant, or refuse it           sessions
Delete asks nothing; Advance falsifies     Ask and back up first; do not advance    admin
A link preview takes a place               Wait until a person presses Begin        links
Every place, used or not, is owed pay      Pay by how the study ended               payments
Answers withdrawn earlier are exported     Leave them blank                         withdrawn
One language serves every session          Translate for each participant           languages
People's markup is rendered                Escape every printed value               markup
`=1+1` is exported as a formula            Guard every text cell                    downloads
An export or a long tab pauses play        Read a snapshot, in a thread             gateway
A session's download holds every session   Put its code in the link                 downloads
Page times are lost                        Store each one with its page             downloads
NUL, long text or 2^31 gives an error      Refuse them on the page                  forms
A slow or huge request holds the lock      Read it first, up to a limit             gateway
Error pages speak to the programmer        Say what the participant can do          notices
Static files are large and wait in line    Compress, cache, and skip the lock       static
The timeout worker outlives the server     Do not start it: no page has a timeout   process
The log pairs addresses with IDs           Log no requests                          process
Server Check stalls play to ask PyPI       Do not ask                               process
An export loads every session              Read one person at a time                wide_export

oTree reads its login and debug settings before any app, so `loanlab.server.access` sets those.
Changes that only save time are in `loanlab.web.speedups`.
"""

from loanlab.web.corrections import (
    admin,
    connections,
    downloads,
    forms,
    gateway,
    languages,
    links,
    login,
    malformed,
    markup,
    notices,
    page_order,
    payments,
    process,
    sessions,
    sockets,
    static,
    transactions,
    wide_export,
    withdrawn,
)

MODULES = (
    admin, connections, downloads, forms, gateway, languages, links, login, malformed, markup,
    notices, page_order, payments, process, sessions, sockets, static, transactions, wide_export,
    withdrawn,
)  # fmt: skip


def install() -> None:
    for module in MODULES:
        module.install()
