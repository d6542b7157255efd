"""ethics.html: what a board asks about, as it follows from the config and the real pages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from babel import Locale
from markupsafe import Markup

from loanlab.analysis.sharing import SMALLEST_GROUP
from loanlab.core.design import Design
from loanlab.core.gdpr import NOTICE_KEYS
from loanlab.core.study import Study
from loanlab.loan import demographics
from loanlab.loan.experiment import LOAN
from loanlab.loan.lenders import markets_of
from loanlab.packet.deceptions import deceptions_in
from loanlab.packet.procedure import pay, procedure
from loanlab.packet.recording import Recording
from loanlab.packet.screens import part_name, study_name
from loanlab.packet.stored_data import stored_data
from loanlab.packet.variants import Variant
from loanlab.recruiting import recaptcha, terms
from loanlab.reporting.report import Block, Bullets, Note, Section, Table, write_report

BLANK = "[for the researcher to fill in]"
_LINKABLE = (
    "The shared rounds imply the bonus. So whoever holds the pay list can find the rows of people "
    "whose bonus is unique; loanlab counts them when it prepares the files."
)
_TEXT = re.compile(r"<(h2|p|li)\b[^>]*>(.*?)</\1>", re.DOTALL)


def write_ethics(
    path: Path, design: Design, recording: Recording, variants: Sequence[Variant]
) -> None:
    study = Study.from_config(design.config)
    sections = [
        _overview(study, design),
        procedure(design, variants),
        _consent(study, design),
        _deception(design, variants),
        pay(design),
        _third_parties(study),
        _withdrawal(design),
        _data(design, recording),
    ]
    unset = ", ".join(study.placeholders)
    write_report(
        path,
        "For the ethics board",
        sections,
        subtitle=f"“{study_name(design)}”, as loanlab {version('loanlab')} reads the config "
        f"{design.config['name']}. screens.html shows every page, and preregistration.md gives the "
        "hypotheses and the sample.",
        stamp=f"Draft. Not yet set: {unset}" if unset else None,
    )


def _overview(study: Study, design: Design) -> Section:
    def detail(key: str) -> str:
        return BLANK if key in study.placeholders else str(getattr(study, key)).strip()

    english = Locale("en")
    details = {
        "Institution": detail("institution"),
        "Contact": detail("contact"),
        "Protocol": detail("protocol"),
        "Participants": f"Adults, recruited by {terms.PLATFORM_NAMES[study.platform]}",
        "Country": english.territories[study.country],
        "Language": Locale.parse(study.language).get_display_name(english),
        "Duration": f"About {study.expected_minutes} minutes, online",
        "Listing": "" if study.platform == "link" else terms.description(design.config),
        **{key.replace("_", " ").capitalize(): detail(key) for key in NOTICE_KEYS},
    }
    rows = [(name, text) for name, text in details.items() if text]
    return Section("The study", [Table(pd.DataFrame(rows, columns=["Item", "Detail"]), "Overview")])


def _consent(study: Study, design: Design) -> Section:
    points = [
        "People agree or decline before anything is asked. By agreeing, they confirm that they "
        "are 18 or older. The time of the answer and a hash of the text are stored.",
        "The consent page says that some details are explained only at the end.",
        "Of someone who declines, only the ID and the record of that visit are kept.",
    ]
    has_survey = "survey" in design.config["app_sequence"]
    if has_survey and demographics.asked_in(study):
        points.append("Each of loanlab’s demographic questions has the answer “Prefer not to say”.")
    if study.follows_gdpr:
        points.append(
            "The consent page gives the data protection details above, and the rights of access, "
            "correction, erasure, restriction, portability, objection and complaint."
        )
    if has_survey and (sensitive := demographics.needing_a_yes(study)):
        points.append(
            f"Asked only after a separate yes, which changes no pay: {', '.join(sensitive)}."
        )
    return Section("Consent", [Bullets(points)])


def _deception(design: Design, variants: Sequence[Variant]) -> Section:
    cells = len(design.cells)
    rows = [
        (*deception, "All" if count == cells else f"{count} of {cells}")
        for deception, count in deceptions_in(design).items()
    ]
    headers = ["Told, or withheld", "What is true", "Conditions"]
    blocks: list[Block] = [
        Table(pd.DataFrame(rows, columns=headers), "What is untrue or withheld"),
        "The debrief corrects these after the last answer and before the page that pays. Someone "
        "who leaves earlier does not see it. Unless they have withdrawn, loanlab lists them for "
        "the researcher to write to.",
    ]
    if own := [factor.key for factor in design.factors if design.is_own(factor.key)]:
        blocks.insert(
            1, Note(f"Whether the wording that follows {', '.join(own)} deceives: {BLANK}")
        )
    debriefs = [
        at.page.body
        for at in variants
        if at.screen.page == "debrief/Debrief" and not at.screen.situation
    ]
    passages = Table(
        pd.DataFrame(_passages(debriefs), columns=["Heading", "Text"]),
        "The correction, in the debrief’s own words",
        note="Each person reads the paragraphs that apply to them.",
    )
    return Section("Deception and its correction", [*blocks, passages])


def _passages(pages: Sequence[str]) -> list[tuple[str, str]]:
    """Each paragraph of these pages once. The first under each heading comes with it."""
    under: dict[str, dict[str, None]] = defaultdict(dict)
    places = {"": 0}  # so that a heading's variants stand together
    for page in pages:
        heading = ""
        for place, (tag, html) in enumerate(_TEXT.findall(page.partition("<main")[2])):
            text = Markup(html).striptags()
            if tag == "h2":
                heading = text
                places.setdefault(heading, place)
            elif text and not any(text in texts for texts in under.values()):
                under[heading][text] = None
    return [
        ("" if place else heading, text)
        for heading in sorted(under, key=places.__getitem__)
        for place, text in enumerate(under[heading])
    ]


def _third_parties(study: Study) -> Section:
    points = [f"Whoever hosts the server holds the database: {BLANK}"]
    if study.platform != "link":
        points.append(
            f"{terms.PLATFORM_NAMES[study.platform]} recruits and pays. It knows who people are, "
            "and learns how the study ended for each and their pay. It gets none of their answers."
        )
    points.append(
        "Google’s reCAPTCHA receives the IP address and browser details of those who agree, once, "
        "and may set a cookie. The consent page says so."
        if recaptcha.is_on()
        else "loanlab’s pages load nothing from other sites. Google’s reCAPTCHA is off: its keys "
        "were not set where this document was made."
    )
    return Section("Third parties", [Bullets(points)])


def _withdrawal(design: Design) -> Section:
    points = [
        "People can leave at any time, by closing the tab. What they had answered stays in the "
        "database, and is left out of the shared data.",
        "The debrief asks whether their data may be used. A no keeps their pay and deletes their "
        "answers from the database and the backups beside it. The ID, condition, ending and pay "
        "remain.",
        *_also_remaining(design),
        "They can also withdraw later, through the researcher, who can give them a copy of their "
        "data as well.",
        "On request, the researcher erases a person, with their ID and pay, from the database and "
        "from the backups beside it. Restoring an older backup undoes neither.",
        "Exports, payment records and backups kept elsewhere are the researcher’s to clear.",
    ]
    return Section("Withdrawal and erasure", [Bullets(points)])


def _also_remaining(design: Design) -> Iterator[str]:
    if design.experiment is LOAN and any(markets_of(design)):
        yield "Their approved loans stay in their bank’s totals, with no link to them."


def _data(design: Design, recording: Recording) -> Section:
    headers = ["Name", "What it is", "Could identify", "Shared"]
    titles = {"participant": "About each person", "scales": "The researcher’s scales"}
    tables = [
        Table(
            pd.DataFrame(data, columns=headers),
            titles.get(place) or f"From the part “{part_name(place)}”",
        )
        for place, data in stored_data(design, recording).items()
    ]
    return Section(
        "Data stored and shared",
        [
            "loanlab stores no name and no IP address. Beside the data below, it stores when each "
            "page was sent. The browser keeps a cookie that lets people resume, and their unsent "
            "answers. Questions are listed in their default English wording; screens.html has them "
            "as people read them.",
            "“Shared” means in the files that loanlab prepares for publication, with scores "
            "computed from them. These hold only people who finished and did not withdraw, under "
            f"new numbers. “As counts” means a table with no count below {SMALLEST_GROUP}; the "
            "researcher can add such an answer to the rows only if at least that many people share "
            "each combination. A short passage of what people type may be quoted, if it identifies "
            "nobody.",
            *([_LINKABLE] if len(set(terms.bonus_range_cents(design.config))) > 1 else []),
            *tables,
        ],
    )
