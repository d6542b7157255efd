"""Find the sentences of a template, so that its author need not mark them.

A sentence is a run of text, with its inline tags and printed values, between two other tags or
template instructions. So write each branch of an `{{ if }}` as a whole sentence.
"""

import re
from collections.abc import Callable, Iterator

INLINE_TAGS = "a|abbr|b|bdi|br|code|em|i|small|strong|sub|sup"
INSTRUCTIONS = (
    r"if|elif|else|for|empty|with|block|extends|include\w*|end(?:if|for|with|block)|super"
    r"|formfield\w*|next_button|back_button"
)

_IN_TAG = r"(?:\{\{.*?\}\}|[^>{]|\{(?!\{))*+"  # an instruction in a tag may hold a ">"
# The block `width` holds a class's name, which is no word.
_BOUNDARY = re.compile(
    rf"""\{{\{{\s*block\s+width\s*\}}\}}\s*\w*
    | \{{\#.*?\#\}} | <!--.*?--> | <(script|style)\b.*?</\1>
    | (?P<tag><(?!/?(?:{INLINE_TAGS})[\s/>])[/!a-zA-Z]{_IN_TAG}>)
    | \{{\{{\s*(?:{INSTRUCTIONS})\b.*?\}}\}} | \{{%.*?%\}}""",
    re.DOTALL | re.VERBOSE,
)
_READ_ATTRIBUTE = re.compile(
    r'\s(?:alt|aria-label|placeholder|title|data-waiting|data-text[\w-]*)="([^"]*)"'
)
_WRAPPED = re.compile(rf"<({INLINE_TAGS})\b{_IN_TAG}>((?:(?!</\1>).)*)</\1>", re.DOTALL)
_NOT_WORDS = re.compile(rf"<{_IN_TAG}>|\{{\{{.*?\}}\}}|&\w+;", re.DOTALL)


def sentences_in(source: str) -> Iterator[tuple[int, str]]:
    """Each sentence as the catalogue has it, after its line number."""
    for start, end in _spans(source):
        yield source.count("\n", 0, start) + 1, " ".join(source[start:end].split())


def reworded(source: str, translate: Callable[[str], str]) -> str:
    """The template with its sentences translated. Lines keep their numbers, for error messages."""
    parts, done = [], 0
    for start, end in _spans(source):
        written = source[start:end]
        sentence = " ".join(written.split())
        if (found := translate(sentence)) != sentence:
            is_attribute = source.endswith('="', 0, start)
            text = found.replace('"', "&quot;") if is_attribute else found
            parts += [source[done:start], text, "{#" + "\n" * written.count("\n") + "#}"]
            done = end
    return "".join([*parts, source[done:]])


def _spans(source: str) -> Iterator[tuple[int, int]]:
    done = 0
    for boundary in _BOUNDARY.finditer(source):
        yield from _sentence(source, done, boundary.start())
        if boundary["tag"]:
            for attribute in _READ_ATTRIBUTE.finditer(source, *boundary.span()):
                yield from _sentence(source, *attribute.span(1))
        done = boundary.end()
    yield from _sentence(source, done, len(source))


def _sentence(source: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The span without the space and any tag around it all, unless it holds no word."""
    text = source[start:end]
    if "|count(" not in text and not any(map(str.isalpha, _NOT_WORDS.sub("", text))):
        return
    start, end = end - len(text.lstrip()), start + len(text.rstrip())
    if wrapped := _WRAPPED.fullmatch(source, start, end):
        yield from _sentence(source, *wrapped.span(2))
    else:
        yield start, end
