"""Write the packet's four files."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from loanlab.analysis import plan
from loanlab.core.config import Config
from loanlab.core.errors import ConfigError
from loanlab.experiments import check_config, design_of
from loanlab.files.outputs import output_folder
from loanlab.packet.ethics import write_ethics
from loanlab.packet.recording import record
from loanlab.packet.screens import screens_html
from loanlab.packet.variants import variants_of
from loanlab.planning.preregistration import preregistration
from loanlab.project import find_project


def write_packet(config: Config, out: Path, people: int | None = None) -> list[str]:
    """Returns what the researcher must still see to."""
    check_config(config)
    design = design_of(config)
    if not {"consent", "debrief"} <= set(config["app_sequence"]):
        raise ConfigError(f"{config['name']} has no consent or debrief: choose a whole study")
    registered = plan.plan_text(config, people)
    with output_folder(out, "packet") as draft, ThreadPoolExecutor(1) as beside:
        playing = beside.submit(record, design)  # in another process, while power is simulated
        draft_text = preregistration(config, plan.sha256(registered), people)
        recording = playing.result()
        variants = variants_of(recording, find_project())
        (draft / "plan.json").write_bytes(registered.encode())  # the same hash on Windows
        (draft / "preregistration.md").write_text(draft_text, "utf-8")
        (draft / "screens.html").write_text(screens_html(design, recording, variants), "utf-8")
        write_ethics(draft / "ethics.html", design, recording, variants)
    return [
        f"No bot met the page {page}, so screens.html lacks it." for page in recording.unmet_pages
    ]
