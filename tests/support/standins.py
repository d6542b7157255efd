"""Stand-ins on loopback for MTurk and reCAPTCHA."""

import json
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs
from xml.sax.saxutils import escape

from tests.support.server import Server


class StandIn:
    """Subclasses give `answer(path, headers, body)`, which returns a status and some text."""

    def __enter__(self):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                status, text = stand_in.respond(
                    self.command, self.path, self.headers, body.decode()
                )
                with suppress(ConnectionError):  # the server gives up on a slow answer
                    self.send_response(status)
                    self.end_headers()
                    self.wfile.write(text.encode())

            do_POST = do_PATCH = do_GET

            def log_message(self, *_):
                pass

        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=[0.02], daemon=True).start()
        return self

    def respond(self, method, path, headers, body):
        return self.answer(path, headers, body)

    def __exit__(self, *_):
        self.http.shutdown()
        self.http.server_close()


class Recaptcha(StandIn):
    """A token names the answer that it gets. `hanging` gets a pass, once `release` is set."""

    SECRET = "stand-in-secret"
    PASS = {"success": True, "score": 0.9, "action": "consent", "hostname": "127.0.0.1"}
    ANSWERS = {
        "passing": PASS,
        "hanging": PASS,
        "failing": PASS | {"score": 0.3},
        "over_quota": PASS | {"error-codes": ["Over free quota."]},
        "other_action": PASS | {"action": "login"},
        "other_site": PASS | {"hostname": "example.org"},
        "expired": {"success": False, "error-codes": ["timeout-or-duplicate"]},
        "made_up": {"success": False, "error-codes": ["invalid-input-response"]},
    }
    SCRIPT = """window.grecaptcha = {
        ready: (go) => go(),
        execute: async (key, {action}) => key + action == "site-keyconsent" ? "passing" : "made_up",
    };"""

    def __init__(self):
        self.release = threading.Event()
        self.paths = []
        self.tokens = []

    def server(self, folder):
        return Server(
            folder,
            RECAPTCHA_SITE_KEY="site-key",
            RECAPTCHA_SECRET_KEY=self.SECRET,
            RECAPTCHA_SCRIPT_URL=f"{self.url}/api.js",
            RECAPTCHA_VERIFY_URL=f"{self.url}/siteverify",
        )

    def answer(self, path, headers, body):
        self.paths.append(path)
        if path == "/api.js?render=site-key":
            return 200, self.SCRIPT
        form = parse_qs(body)
        if form["secret"] != [self.SECRET]:
            return 200, json.dumps({"success": False, "error-codes": ["invalid-input-secret"]})
        [token] = form["response"]
        self.tokens.append(token)
        if token == "hanging":
            self.release.wait(30)
        return (200, json.dumps(self.ANSWERS[token])) if token in self.ANSWERS else (503, "down")


# Run in place of `python -m loanlab`: oTree's address for MTurk is fixed, so all HTTPS goes here.
_SERVE_WITH_STAND_IN = """
import urllib.request
from loanlab.cli import main

class ToStandIn(urllib.request.HTTPSHandler):
    def https_open(self, request):
        return self.parent.open(urllib.request.Request({url!r}, request.data, request.headers))

no_proxy = urllib.request.ProxyHandler({{}})
urllib.request.install_opener(urllib.request.build_opener(no_proxy, ToStandIn))
main()
"""


class MTurk(StandIn):
    """Holds one HIT. It refuses any request that botocore's model of the service would."""

    def __init__(self):
        import botocore.loaders
        import botocore.model

        description = botocore.loaders.Loader().load_service_model("mturk", "service-2")
        self.model = botocore.model.ServiceModel(description)
        self.calls = []
        self.refused = []
        self.assignments = {}

    def server(self, folder):
        server = Server(folder, AWS_ACCESS_KEY_ID="stand-in", AWS_SECRET_ACCESS_KEY="stand-in")
        server.command[:3] = [sys.executable, "-c", _SERVE_WITH_STAND_IN.format(url=self.url)]
        return server

    def sent(self, operation):
        return [request for name, request in self.calls if name == operation]

    def submit(self, worker, assignment, code):
        """What a worker's press of Submit does."""
        answers = escape(json.dumps([{"completion_code": code}]))
        self.assignments[assignment] = {
            "WorkerId": worker,
            "AssignmentId": assignment,
            "AssignmentStatus": "Submitted",
            "Answer": "<QuestionFormAnswers><Answer><QuestionIdentifier>taskAnswers"
            f"</QuestionIdentifier><FreeText>{answers}</FreeText></Answer></QuestionFormAnswers>",
        }

    def answer(self, path, headers, body):
        from botocore.validate import ParamValidator

        operation, request = headers["X-Amz-Target"].rpartition(".")[2], json.loads(body)
        shape = self.model.operation_model(operation).input_shape
        report = ParamValidator().validate(request, shape)
        if report.has_errors():
            self.refused.append(report.generate_report())
            return 400, json.dumps({"Message": self.refused[-1]})
        self.calls.append((operation, request))
        return 200, json.dumps(self._reply(operation, request))

    def _reply(self, operation, request):
        match operation:
            case "CreateHIT":
                expiration = time.time() + request["LifetimeInSeconds"]
                return {"HIT": {"HITId": "HIT1", "HITGroupId": "GROUP1", "Expiration": expiration}}
            case "ListAssignmentsForHIT":
                page = [] if "NextToken" in request else list(self.assignments.values())
                return {"Assignments": page, "NextToken": "end"}
            case "ApproveAssignment":
                self.assignments[request["AssignmentId"]]["AssignmentStatus"] = "Approved"
        return {}
