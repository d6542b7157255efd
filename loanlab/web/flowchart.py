"""One flow (Sankey) chart as inline SVG: bands of applicants flow to Approved and Denied.

Every ribbon first runs level, and carries its label there. A ribbon too thin for its label has
room kept free beside it, so no two labels can meet whatever the shares are.
"""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from loanlab.core.language import _, format_share, ngettext

WIDTH = 340
BOX_WIDTH = 96
BOX_MIN_HEIGHT = 52
BAR_WIDTH = 4
LONGEST_LINE = 12  # the characters that fit a box in a wide typeface
FLOW_HEIGHT = 156  # the widths of all ribbons together
LINE_HEIGHT = 15
LABEL_ROOM = 16
BEND_START = BOX_WIDTH + 82
BEND_END = WIDTH - BOX_WIDTH
TARGET_GAP = 28


class ScoreBand(NamedTuple):
    """One band of scores: a box on the left, and its two ribbons."""

    name: str
    approved: int
    denied: int
    mark: str = ""
    """Words that mark the participant's own band."""

    @property
    def total(self) -> int:
        return self.approved + self.denied

    def labels(self) -> tuple[str, str]:
        """Like "75% (1683)". The two percentages always add up to 100."""
        if not self.total:
            return (f"{format_share(0)} (0)",) * 2
        percent = (200 * self.approved + self.total) // (2 * self.total)
        return (
            f"{format_share(percent)} ({self.approved})",
            f"{format_share(100 - percent)} ({self.denied})",
        )


def flowchart(bands: Sequence[ScoreBand], title: str) -> str:
    totals = sum(band.approved for band in bands), sum(band.denied for band in bands)
    scale = FLOW_HEIGHT / max(sum(totals), 1)
    heights = [max(band.total * scale + 2 * LABEL_ROOM, BOX_MIN_HEIGHT + 4) for band in bands]
    target_rows = [max(total * scale, BOX_MIN_HEIGHT) for total in totals]
    target_height = sum(target_rows) + TARGET_GAP
    height = max(sum(heights), FLOW_HEIGHT + BOX_MIN_HEIGHT + TARGET_GAP)

    boxes, ribbons, labels = [], [], []
    arrivals = []  # where the next ribbon meets each target
    top = (height - target_height) / 2
    targets = {"approved": _("Approved"), "denied": _("Denied")}
    for (kind, name), total, row in zip(targets.items(), totals, target_rows, strict=True):
        middle, flow = top + row / 2, total * scale
        boxes.append(_box(BEND_END, middle, flow, kind, [name, _headcount(total)]))
        arrivals.append(middle - flow / 2)
        top += row + TARGET_GAP

    top = (height - sum(heights)) / 2
    for band, row in zip(bands, heights, strict=True):
        middle, flow = top + row / 2, band.total * scale
        lines = [band.name, _headcount(band.total), *[band.mark] * bool(band.mark)]
        boxes.append(_box(0, middle, flow, "own" if band.mark else "band", lines))
        leaves = middle - flow / 2
        for index, (kind, label) in enumerate(zip(targets, band.labels(), strict=True)):
            width = getattr(band, kind) * scale
            ribbons.append(_ribbon(kind, leaves, arrivals[index], width))
            labels.append(_label(kind, label, leaves, width))
            leaves += width
            arrivals[index] += width
        top += row

    return (
        f'<svg class="flow" viewBox="0 0 {WIDTH} {height:.0f}" role="img" '
        f'aria-label="{escape(_in_words(bands, totals, title))}">'
        f"{''.join(ribbons + boxes + labels)}</svg>"
    )


def _headcount(count: int) -> str:
    """With its unit, since a bare 565 under "550–600" reads as a credit score."""
    return ngettext("{count} person", "{count} people", count)


def _box(left: int, middle: float, flow: float, kind: str, lines: list[str]) -> str:
    """A box has room for its text. The bar on its inner edge has the true height of its flow."""
    height = max(flow, BOX_MIN_HEIGHT)
    bar_left = left or BOX_WIDTH - BAR_WIDTH
    center = left + (BOX_WIDTH + (BAR_WIDTH if left else -BAR_WIDTH)) // 2
    first_line = middle - (len(lines) - 1) * LINE_HEIGHT / 2
    text = "".join(
        f'<text x="{center}" y="{first_line + number * LINE_HEIGHT:.1f}"'
        f"{_fitting(line, is_bold=number == 0)}>{escape(line)}</text>"
        for number, line in enumerate(lines)
    )
    return (
        f'<g class="box {kind}"><rect x="{left}" y="{middle - height / 2:.1f}" '
        f'width="{BOX_WIDTH}" height="{height:.1f}" rx="3"/>'
        f'<path d="M{bar_left} {middle - flow / 2:.1f}h{BAR_WIDTH}v{flow:.1f}h-{BAR_WIDTH}z"/>'
        f"{text}</g>"
    )


def _fitting(line: str, is_bold: bool) -> str:
    """A long translation is narrowed to its box, not cut."""
    if len(line) + is_bold <= LONGEST_LINE:
        return ""
    return f' textLength="{BOX_WIDTH - 3 * BAR_WIDTH}" lengthAdjust="spacingAndGlyphs"'


def _ribbon(kind: str, leaves: float, arrives: float, width: float) -> str:
    bend = (BEND_START + BEND_END) // 2
    start, end = f"{leaves:.1f}", f"{arrives:.1f}"
    under_start, under_end = f"{leaves + width:.1f}", f"{arrives + width:.1f}"
    return (
        f'<path class="ribbon {kind}" d="M{BOX_WIDTH} {start}H{BEND_START}'
        f"C{bend} {start} {bend} {end} {BEND_END} {end}V{under_end}"
        f'C{bend} {under_end} {bend} {under_start} {BEND_START} {under_start}H{BOX_WIDTH}z"/>'
    )


def _label(kind: str, text: str, top: float, width: float) -> str:
    if width >= LABEL_ROOM:
        middle = top + width / 2
    elif kind == "approved":
        middle = top - LABEL_ROOM / 2
    else:
        middle = top + width + LABEL_ROOM / 2
    return f'<text class="share {kind}" x="{BOX_WIDTH + 6}" y="{middle:.1f}">{text}</text>'


def _in_words(bands: Sequence[ScoreBand], totals: tuple[int, int], title: str) -> str:
    sentences = [f"{title}."]
    for band in bands:
        approved, denied = band.labels()
        score = f"{band.name}, {band.mark}" if band.mark else band.name
        sentence = _("Score {score}: of {total}, {approved} approved and {denied} denied.")
        sentences.append(
            sentence.format(score=score, total=band.total, approved=approved, denied=denied)
        )
    in_all = _("In all, {approved} approved and {denied} denied.")
    return " ".join([*sentences, in_all.format(approved=totals[0], denied=totals[1])])
