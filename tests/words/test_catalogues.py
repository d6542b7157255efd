"""Sentences are found in templates, and catalogues translate and reword them."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loanlab.core.errors import ConfigError
from loanlab.core.extraction import extend_catalogue, sentences_of, untranslated
from loanlab.core.language import _, format_count, ngettext, phrasebook_for, speaking
from loanlab.core.sentences import reworded, sentences_in
from loanlab.experiments import design_of
from loanlab.project import session_config

ROOT = Path(__file__).parents[2]
APPROVED = "The AI approved your loan"


def write(project, language, text):
    path = project / "_locale" / f"{language}.po"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")
    return path


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("<p>Pay\n  <b>{{ cost|coins }}</b> now.</p>", ["Pay <b>{{ cost|coins }}</b> now."]),
        ("<p>{{ if a > 1 }}Yes.{{ else }}No.{{ endif }}</p>", ["Yes.", "No."]),
        ('<li {{ if a > 1 }}class="x"{{ endif }} aria-label="Step">{{ name }} · 2</li>', ["Step"]),
        ('<div><a href="{{ url }}">Go back</a></div>', ["Go back"]),
        ("{# a note #}<script>let words = 1</script><p>&nbsp;</p>", []),
        ("<p>{{ iffy }} is {{ format }}</p>", ["{{ iffy }} is {{ format }}"]),
    ],
)
def test_a_sentence_is_the_text_between_tags_and_instructions(source, found):
    assert [text for _line, text in sentences_in(source)] == found


@given(st.lists(st.sampled_from(["<p>", "</p>", "<b>", "</b>", "word", " ", "\n", "{{ x }}"])))
def test_rewording_keeps_the_tags_and_line_numbers(parts):
    source = "".join(parts)
    assert reworded(source, str) == source
    changed = reworded(source, lambda text: text.replace("word", "Wort"))
    assert "word" not in changed
    assert [changed.count(part) for part in ("\n", "<p>", "<b>")] == [
        source.count(part) for part in ("\n", "<p>", "<b>")
    ]


def test_plurals_numbers_and_the_forms_own_messages_follow_the_language(tmp_path):
    forms = 'msgstr[0] "{count} moneta"\nmsgstr[1] "{count} monety"\nmsgstr[2] "{count} monet"'
    write(tmp_path, "pl", f'msgid "{{count}} coin"\nmsgid_plural "{{count}} coins"\n{forms}\n')
    with speaking(phrasebook_for({"language": "pl"}, tmp_path)):
        coins = [ngettext("{count} coin", "{count} coins", count) for count in (1, 22, 25)]
    assert coins == ["1 moneta", "22 monety", "25 monet"]
    with speaking(phrasebook_for({"language": "de", "country": "DE"}, tmp_path)):
        assert (format_count(12000), _("Next")) == ("12.000", "Weiter")
        assert _("Not a valid choice") != "Not a valid choice"
    assert (format_count(12000), _("Next")) == ("12,000", "Next")


def test_the_most_specific_context_that_holds_wins(tmp_path):
    entries = {None: "any", "who=human": "officer", "who=human, tone=warm": "kind officer"}
    lines = [
        (f'msgctxt "{context}"\n' if context else "") + f'msgid "{APPROVED}"\nmsgstr "{text}"\n'
        for context, text in entries.items()
    ]
    write(tmp_path, "en", "\n".join(lines))
    configs = [{"who": "ai"}, {"who": "human"}, {"who": "human", "tone": "warm"}]
    said = [phrasebook_for(config, tmp_path).gettext(APPROVED) for config in configs]
    assert said == list(entries.values())


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('msgid "Pay {{ cost }}"\nmsgstr "Zahle {{ kost }}"', "line 1: .* has {{ kost }}"),
        ('msgid "{{ n|coins }} left"\nmsgstr "Noch {{ n|coinz }}"', "coinz"),
        ('msgid "Below {score}"\nmsgstr "Unter {score"', "brace"),
        ('msgid "Yes"\nmsgstr "{{ Ja"', "brace"),
        ('msgctxt "human"\nmsgid "Yes"\nmsgstr "Ja"', "like decider=human"),
        ('msgid "Yes"\nmsgstr "Jawohl', "line 2: a text must begin and end"),
        ('msgid "Yes"\nmsgstr ""\n\nmsgid "Yes"\nmsgstr "Ja"', "lines 1 and 4 have the same"),
        ("Yes;Ja", "cannot be read"),
    ],
)
def test_a_catalogue_that_would_break_a_page_is_refused(tmp_path, entry, cause):
    write(tmp_path, "de", entry)
    with pytest.raises(ConfigError, match=f"de.po.*{cause}"):
        phrasebook_for({"language": "de"}, tmp_path)


def test_a_study_lists_its_own_sentences_and_not_the_other_experiments():
    loan, shortlisting = (
        {sentence.text for sentence in sentences_of(design_of(session_config(name)), ROOT)}
        for name in ("study1", "shortlisting")
    )
    assert {APPROVED, "I like to do frightening things.", "Yes, use my data"} <= loan
    assert {"I trust the ARA.", "Yes, use my data"} <= shortlisting
    assert APPROVED not in shortlisting


def test_a_reworded_sentence_needs_its_own_translation_and_extending_keeps_what_is_done(tmp_path):
    (tmp_path / "survey").mkdir()
    (tmp_path / "survey/Page.html").write_text("<p>Hello</p>")
    write(tmp_path, "en", 'msgctxt "treatment=unfair"\nmsgid "Hello"\nmsgstr "Hi"\n')
    path = write(tmp_path, "fr", 'msgid "Hello"\nmsgstr "Allô"\n')
    missing = untranslated(design_of(session_config("study1") | {"language": "fr"}), tmp_path)
    assert [str(sentence) for sentence in missing if sentence.text == "Hello"] == [
        "survey/Page.html, line 1 (treatment=unfair): Hello"
    ]
    extend_catalogue(path, missing)
    assert 'msgstr "Allô"' in path.read_text("utf-8")
    assert 'msgctxt "treatment=unfair"' in path.read_text("utf-8")
    fair = design_of(session_config("study1_fair") | {"language": "fr"})
    assert "Hello" not in [sentence.text for sentence in untranslated(fair, tmp_path)]
