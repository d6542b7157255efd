"""As the server starts, do again what a restore has undone, however the backup was put back."""

from otree import database
from otree.models import Participant

from loanlab.server import erasure, journal
from loanlab.server.journal import Event, fingerprint
from loanlab.web import storage
from loanlab.web.corrections import transactions
from loanlab.web.places import LINK_LENGTH
from loanlab.web.withdrawal import withdraw_on_request, withdrawn_ids


async def catch_up() -> None:
    if not (folder := storage.data_folder()):
        return
    erasure.erase_again(database.engine, folder)
    async with transactions.writing():
        columns = (Participant.id, Participant.code, Participant.time_started_utc)
        came = Participant.objects_filter(visited=True).with_entities(*columns).all()
        people = {id_: fingerprint(code, arrived) for id_, code, arrived in came}
        marked, asked = withdrawn_ids(), journal.noted(folder, Event.WITHDRAWN)
        for id_ in people.keys() - marked:
            if people[id_] in asked:
                withdraw_on_request(Participant.objects_get(id=id_))
        storage.delete_withdrawn_from_backups()  # in case the last run ended before it was done
        # Format 1 kept no journal.
        journal.note(folder, Event.WITHDRAWN, (people[id_] for id_ in marked & people.keys()))
        links = (fingerprint(code) for _, code, _ in came if len(code) == LINK_LENGTH)
        journal.note(folder, Event.LINK_USED, links)
