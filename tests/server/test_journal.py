from loanlab.server.folder import DataFolder
from loanlab.server.journal import Event, note, noted


def test_only_what_was_added_is_read_until_the_file_is_replaced(tmp_path):
    folder = DataFolder(tmp_path)
    assert note(folder, Event.LINK_USED, ["first", "second"]) == {"first", "second"}
    assert note(folder, Event.LINK_USED, ["first"]) == set()

    # An edit further up goes unseen, and another process's line does not.
    text = folder.journal.read_bytes().replace(b"first", b"other")
    folder.journal.write_bytes(text + b"\nerased third")
    assert noted(folder, Event.LINK_USED) == {"first", "second"}
    assert noted(folder, Event.ERASED) == {"third"}

    folder.journal.write_bytes(b"\nlink_used " + b"long" * 20)
    assert noted(folder, Event.LINK_USED) == {"long" * 20}
    assert noted(folder, Event.ERASED) == set()
