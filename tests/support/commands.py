"""Run a command where a server runs."""

import subprocess
import sys

LOANLAB = [sys.executable, "-m", "loanlab"]


def run(server, *command, cwd=None, **environment):
    """In the server's folder and environment."""
    environment = server.environment | environment
    options = {"capture_output": True, "text": True, "timeout": 60}
    return subprocess.run(command, cwd=cwd or server.folder, env=environment, **options)


def loanlab(server, *arguments, **options):
    """What a command prints, if it succeeds."""
    result = run(server, *LOANLAB, *arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def refusal(server, *command, **options):
    """The one line of a command that fails."""
    result = run(server, *command, **options)
    assert result.returncode != 0, result.stdout
    [line] = result.stderr.splitlines()
    return line
