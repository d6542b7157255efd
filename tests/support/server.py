"""A real `loanlab serve`, on a free loopback port, and what a researcher does with it."""

import csv
import io
import os
import socket
import subprocess
import sys
import time

import requests

PASSWORD = "test-password"
REST_KEY = "test-rest-key"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def csrf_token(page):
    return page.text.partition('name="csrftoken" value="')[2].partition('"')[0]


class Server:
    def __init__(self, folder, **environment):
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / "server.log"
        inherited = {k: v for k, v in os.environ.items() if k != "DATABASE_URL"}
        secrets = {"OTREE_ADMIN_PASSWORD": PASSWORD, "OTREE_REST_KEY": REST_KEY}
        self.environment = inherited | secrets | environment
        self.command = [sys.executable, "-m", "loanlab", "serve", "--port", str(self.port)]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=self.environment, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                socket.create_connection(("127.0.0.1", self.port)).close()
                return
            except OSError:
                time.sleep(0.05)
        self.stop()
        raise RuntimeError(f"the server did not start:\n{self.log.read_text()}")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def rest(self, method, path, **options):
        headers = {"otree-rest-key": REST_KEY}
        return requests.request(method, self.url + path, headers=headers, timeout=60, **options)

    def request_session(self, config, size=4, **changes):
        body = {
            "session_config_name": config,
            "num_participants": size,
            "modified_session_config_fields": changes,
        }
        return self.rest("POST", "/api/sessions", json=body)

    def create_session(self, config, size=4, **changes):
        response = self.request_session(config, size, **changes)
        assert response.ok, response.text
        return Session(self, response.json())

    def admin(self):
        """An HTTP client that has logged in."""
        client = requests.Session()
        token = csrf_token(client.get(f"{self.url}/login"))
        login = {"username": "admin", "password": PASSWORD, "csrftoken": token}
        assert not client.post(f"{self.url}/login", login).url.endswith("/login")
        return client


class Session:
    def __init__(self, server, created):
        self.server = server
        self.code = created["code"]
        self.link = created["session_wide_url"]

    def export(self):
        """The session's wide export, as a dict for each slot."""
        response = self.server.rest("GET", "/api/export_wide", params={"session_code": self.code})
        assert response.ok, response.text
        return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))

    def row(self, visitor):
        return next(row for row in self.export() if row["participant.code"] == visitor.code)
