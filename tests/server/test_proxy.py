"""The Caddyfile of docs/hosting.md, in a real Caddy."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import requests

from tests.support.server import free_port

DOCS = Path(__file__).parents[2] / "docs/hosting.md"


@pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed")
def test_caddy_logs_neither_id_nor_address_while_the_server_is_down(tmp_path):
    [documented] = [block for block in DOCS.read_text().split("```") if "reverse_proxy" in block]
    url = f"http://127.0.0.1:{free_port()}"
    local = documented.replace("{", "{\nadmin off\ndefault_bind 127.0.0.1", 1)
    local = local.replace("study.example.org", url).replace(":8000", f":{free_port()}")
    (tmp_path / "Caddyfile").write_text(re.sub(r"\d+s\b", "10ms", local))
    options = {"cwd": tmp_path, "env": {"HOME": tmp_path}, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([shutil.which("caddy"), "run"], **options) as caddy:
        try:
            assert any("serving initial configuration" in line for line in caddy.stderr)
            response = requests.get(f"{url}/join/study?PROLIFIC_PID=somebody")
            error = next(line for line in caddy.stderr if "http.log.error" in line)
        finally:
            caddy.kill()
    assert response.status_code == 502
    assert "somebody" not in error
    assert "remote_ip" not in error
