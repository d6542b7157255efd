import numpy as np
import pandas as pd
import pytest
from rapidfuzz import process

from loanlab.analysis.review import marked_codes, near_duplicates, read_marks, review_sheet
from loanlab.core.errors import LoanlabError
from tests.support.exports import save, synthetic, tidied

SENTENCE = "Blue applicants with the same score as red ones were denied far more often"


def test_suspect_answers_are_flagged_and_come_first():
    answers = {
        "honest": ("My own score mattered most, which seems right", 60, 0, ""),
        "first": ("The system is very good and nice", 40, 0, "duplicate"),
        "second": ("the system is very good, and NICE!", 40, 0, "duplicate"),
        "original": (SENTENCE, 90, 0, "near_duplicate"),
        "copy": (SENTENCE.replace("far", "much"), 90, 0, "near_duplicate"),
        "terse": ("good", 4, 0, "short"),
        "silent": (None, 0, 0, "short"),
        "paster": ("As a language model I have no view on this", 60, 1, "pasted"),
        "no_keys": ("These words arrived without being typed", 2, 0, "pasted"),
        "no_script": ("I browse without any scripts at all", None, None, ""),
    }
    names = ["fairness_comment", "comment_keys", "comment_pastes", "expected"]
    people = pd.DataFrame(answers.values(), columns=names).assign(code=list(answers), treatment="x")
    sheet = review_sheet(people).set_index("code")
    assert sheet["flags"].to_dict() == {code: row[-1] for code, row in answers.items()}
    assert sheet.loc[["first", "copy"], "similar_to"].tolist() == ["second", "original"]
    assert set(sheet.index[-2:]) == {"honest", "no_script"}
    assert list(sheet) == ["exclude", "note", "flags", "comment", "similar_to"]


def test_near_duplicates_are_found_among_thousands_even_if_both_ends_differ():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefghijklmnop"), 5)) for _ in range(2000)]
    texts = [" ".join(rng.choice(words, 9)) for _ in range(3000)]
    copies = [f"z {text} z" for text in texts[:30]]
    found = near_duplicates(texts + copies)
    assert [found.get(copy) for copy in copies] == texts[:30]
    assert len(found) == 60


def test_marks_are_read_as_people_type_them(tmp_path):
    path = tmp_path / "review.csv"
    path.write_text("Code;Exclude\na;X\nb;\nc;TRUE\nd;no\ne; yes\n")
    assert marked_codes(read_marks(path)) == ["a", "c", "e"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("a,maybe", "row 2: exclude is 'maybe'"), ("a,x\na,", "row 3: .*earlier"), ("z,x", "nobody")],
)
def test_an_unclear_mark_is_refused(rows, message, tmp_path):
    (tmp_path / "review.csv").write_text(f"code,exclude\n{rows}\n")
    with pytest.raises(LoanlabError, match=message):
        read_marks(tmp_path / "review.csv", {"a"})


def test_a_thousand_of_the_longest_answers_are_not_all_compared_with_each_other(monkeypatch):
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list("abcdefghijklmnop"), 4)) for _ in range(3000)])
    texts = [" ".join(rng.choice(words, 1000)) for _ in range(990)]
    copies = [f"well {text[50:-50]} thanks" for text in texts[:10]]
    pairs, compare = [], process.extractOne

    def counted(text, others, **options):
        pairs.append(len(others))
        return compare(text, others, **options)

    monkeypatch.setattr(process, "extractOne", counted)
    found = near_duplicates(texts + copies)
    assert [found.get(copy) for copy in copies] == texts[:10]
    assert 0 < sum(pairs) <= 3_000


def test_a_mark_never_passes_to_whoever_got_the_code_after_a_restore(tmp_path):
    export, comment = synthetic(n=3), "survey.1.player.fairness_comment"
    export.loc[0, comment] = "Die KI war für Blaue öfter unfair, das sah man."
    sheet = tidied(tmp_path, export).review.assign(exclude="x")
    sheet["comment"] = sheet["comment"].str.encode("utf-8").str.decode("cp1252")
    marked = save(sheet, tmp_path / "review.csv")
    assert not tidied(tmp_path, export, review=marked).participants["included"].any()
    export.loc[0, comment] = "It treated both groups about the same."
    with pytest.raises(LoanlabError, match="wrote another answer in this export"):
        tidied(tmp_path, export, review=marked)
