"""A stand-in on loopback for Prolific's API, with made-up people and money.

Each request and reply is validated against Prolific's specification, where that is at hand: in the
file that PROLIFIC_OPENAPI names, or else in ../shared/prolific/. It has no licence to be copied.
"""

import json
import os
import re
import secrets
import threading
from collections import defaultdict
from decimal import Decimal
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.standins import StandIn

TOKEN, WORKSPACE, PROJECT = "stand-in-token", "a" * 24, "b" * 24
BESIDE = Path(__file__).parents[3] / "shared" / "prolific" / "openapi.yaml"
SPECIFICATION = os.environ.get("PROLIFIC_OPENAPI") or (BESIDE if BESIDE.is_file() else None)
STATUS_AFTER = {"PUBLISH": "ACTIVE", "PAUSE": "PAUSED", "START": "ACTIVE", "STOP": "COMPLETED"}
STATUS_BEFORE = {
    "PUBLISH": ["UNPUBLISHED"], "PAUSE": ["ACTIVE"], "START": ["PAUSED"],
    "STOP": ["ACTIVE", "PAUSED"]
}  # fmt: skip
LARGEST_PAGE = 100


class Refused(Exception):
    def __init__(self, status, detail):
        error = {"status": status, "error_code": 140007, "title": "Refused", "detail": detail}
        self.reply = status, {"error": error}


class ProlificStandIn(StandIn):
    """`fail("pay", 500, after=True)` spoils the next call of that route.

    `"hang"` does not answer until `release` is set. A function is called, and the call then fails.
    """

    def __init__(self, currency="USD"):
        if SPECIFICATION:
            specification()  # which takes too long for the first call
        self.currency, self.funds, self.paging = currency, 1_000_000, "links"
        self.studies, self.submissions, self.orders, self.messages = {}, {}, {}, []
        self.calls, self.violations, self._faults = [], [], defaultdict(list)
        self.release, self.hanging = threading.Event(), threading.Event()
        self.is_slow_to_show, self._unshown, self.unpayable = False, [], set()

    @property
    def environment(self):
        return {"PROLIFIC_URL": self.url, "PROLIFIC_TOKEN": TOKEN}

    def __exit__(self, *_):
        self.release.set()
        super().__exit__()
        assert self.violations == []

    def fail(self, route, fault, after=False):
        self._faults[route].append((fault, after))

    def mend(self):
        self._faults.clear()
        self.release.set()
        self.release, self.hanging = threading.Event(), threading.Event()

    def submit(self, study, person, status="AWAITING REVIEW", code=None):
        """What a participant does on Prolific. Returns the submission's ID."""
        key = secrets.token_hex(12)
        self.submissions[key] = {
            "id": key, "participant_id": person, "study_id": study, "status": status,
            "study_code": code, "started_at": "2027-01-01T00:00:00Z", "has_siblings": False,
            "return_requested": None, "bonus_payments": [],
        }  # fmt: skip
        return key

    def show_bonuses(self):
        """What Prolific does some minutes after the call that pays."""
        while self._unshown:
            submission, cents = self._unshown.pop()
            submission["bonus_payments"].append(cents)

    def bonuses(self, study):
        """Every payment to each person, once all have gone through."""
        self.show_bonuses()
        own = (s for s in self.submissions.values() if s["study_id"] == study)
        return {s["participant_id"]: s["bonus_payments"] for s in own if s["bonus_payments"]}

    def respond(self, method, path, headers, body):
        status, reply = self._serve(method, path, headers, json.loads(body or "null"))
        return status, "" if reply is None else json.dumps(reply)

    def _serve(self, method, address, headers, body):
        address = urlsplit(address)
        for (verb, pattern), route in ROUTES.items():
            found = re.fullmatch(re.sub(r"\{\w+\}", r"(\\w+)", f"/api/v1/{pattern}"), address.path)
            if found and verb == method:
                self.calls.append(route.__name__)
                break
        else:
            return Refused(404, "Not found.").reply
        if headers.get("Authorization") != f"Token {TOKEN}":
            return Refused(401, "Invalid token.").reply
        faults = self._faults[route.__name__]
        fault, after = faults.pop(0) if faults else (None, True)
        query = dict(parse_qsl(address.query))
        try:
            reply = (
                route(self, *found.groups(), query if method == "GET" else body) if after else None
            )
        except Refused as refusal:
            reply = refusal.reply
        except KeyError:
            reply = Refused(404, "Not found.").reply
        if reply and SPECIFICATION:
            self.violations += _violations(method, pattern, query, body, *reply)
        if fault == "hang":
            self.hanging.set()
            self.release.wait()
            fault = 504
        elif callable(fault):
            fault()
            fault = 504
        return Refused(fault, "Injected.").reply if fault else reply

    def _page(self, items, query):
        """The specification does not say how a list ends, so `paging` has several ways."""
        if self.paging == "none":
            return 200, {"results": items}
        number, size = int(query["page"]), min(int(query["page_size"]), LARGEST_PAGE)
        results = items[(number - 1) * size : number * size]
        if number > 1 and not results and self.paging != "empty page":
            raise Refused(404, "Invalid page.")
        following = f"{self.url}/?{urlencode(query | {'page': number + 1})}"
        links = {"next": {"href": following if number * size < len(items) else None}}
        return 200, {"results": results, "_links": links if self.paging == "links" else None}

    def workspaces(self, _):
        return 200, {"results": [{"id": WORKSPACE, "title": "Synthetic workspace"}]}

    def projects(self, workspace, _):
        return 200, {"results": [{"id": PROJECT, "title": "Synthetic project", "type": "PRIVATE"}]}

    def balance(self, workspace, _):
        return 200, {"currency_code": self.currency, "available_balance": self.funds}

    def price(self, body):
        return 200, {"total_cost": body["reward"] * body["total_available_places"] * 4 / 3}

    def filters(self, _):
        choices = {"0": "United Kingdom", "1": "United States", "3": "Germany", "37": "Brazil"}
        country = {"filter_id": "current-country-of-residence", "choices": choices}
        return 200, {"results": [country | {"type": "select", "data_type": "ChoiceID"}]}

    def list_studies(self, project, query):
        return self._page([s for s in self.studies.values() if s["project"] == project], query)

    def create_study(self, body):
        key = secrets.token_hex(12)
        self.studies[key] = body | {"id": key, "status": "UNPUBLISHED"}
        return 201, self.studies[key]

    def get_study(self, study, _):
        return 200, self.studies[study]

    def update_study(self, study, body):
        if body["total_available_places"] < self.studies[study]["total_available_places"]:
            raise Refused(400, {"total_available_places": ["It can only rise."]})
        self.studies[study] |= body
        if self.studies[study]["status"] == "COMPLETED":
            self.studies[study]["status"] = "ACTIVE"
        return 200, self.studies[study]

    def transition(self, study, body):
        if self.studies[study]["status"] not in STATUS_BEFORE[body["action"]]:
            raise Refused(400, "The study cannot do that in its present state.")
        self.studies[study]["status"] = STATUS_AFTER[body["action"]]
        return 200, self.studies[study]

    def list_submissions(self, query):
        return self._page(
            [s for s in self.submissions.values() if s["study_id"] == query["study"]], query
        )

    def get_submission(self, submission, _):
        """With no more than the specification promises."""
        found = self.submissions[submission]
        names = ("id", "started_at", "status", "study_id", "bonus_payments")
        return 200, {name: found[name] for name in names if found[name]}

    def approve(self, body):
        for key in body["submission_ids"]:
            if self.submissions[key]["status"] == "AWAITING REVIEW":
                self.submissions[key]["status"] = "APPROVED"
        return 200, "The request to bulk approve has been made successfully."

    def request_return(self, submission, body):
        self.submissions[submission]["return_requested"] = "2027-01-02T00:00:00Z"
        return 200, self.submissions[submission]

    def message(self, body):
        self.messages += [(person, body["body"]) for person in body["ids"]]
        return 204, None

    def order_bonuses(self, body):
        own = [s for s in self.submissions.values() if s["study_id"] == body["study_id"]]
        known = {s[name]: s for s in own for name in ("id", "participant_id")}
        lines = [line.split(",") for line in body["csv_bonuses"].splitlines()]
        if unknown := [who for who, _ in lines if who not in known or who in self.unpayable]:
            raise Refused(400, [f"{unknown[0]} did not take part in this study."])
        key = secrets.token_hex(12)
        self.orders[key] = [(known[person], int(Decimal(paid) * 100)) for person, paid in lines]
        amount = sum(cents for _, cents in self.orders[key])
        fees = round(amount / 3)
        return 201, {
            "id": key,
            "amount": amount,
            "fees": fees,
            "vat": 0,
            "total_amount": amount + fees,
        }

    def pay(self, order, _):
        self._unshown += self.orders[order]
        if not self.is_slow_to_show:
            self.show_bonuses()
        return 202, "The request to pay bonuses has been made successfully."


ROUTES = {
    ("GET", "workspaces/"): ProlificStandIn.workspaces,
    ("GET", "workspaces/{workspace_id}/projects/"): ProlificStandIn.projects,
    ("GET", "workspaces/{workspace_id}/balance/"): ProlificStandIn.balance,
    ("POST", "study-cost-calculator/"): ProlificStandIn.price,
    ("GET", "filters/"): ProlificStandIn.filters,
    ("GET", "projects/{project_id}/studies/"): ProlificStandIn.list_studies,
    ("POST", "studies/"): ProlificStandIn.create_study,
    ("GET", "studies/{id}/"): ProlificStandIn.get_study,
    ("PATCH", "studies/{id}/"): ProlificStandIn.update_study,
    ("POST", "studies/{id}/transition/"): ProlificStandIn.transition,
    ("GET", "submissions/"): ProlificStandIn.list_submissions,
    ("GET", "submissions/{id}/"): ProlificStandIn.get_submission,
    ("POST", "submissions/bulk-approve/"): ProlificStandIn.approve,
    ("POST", "submissions/{id}/request-return/"): ProlificStandIn.request_return,
    ("POST", "messages/bulk/"): ProlificStandIn.message,
    ("POST", "submissions/bonus-payments/"): ProlificStandIn.order_bonuses,
    ("POST", "bulk-bonus-payments/{id}/pay/"): ProlificStandIn.pay,
}


@cache
def specification():
    import yaml

    # Its `oneOf` lists overlap, such as integer and number, so no value could satisfy them.
    text = Path(SPECIFICATION).read_text("utf-8").replace("oneOf:", "anyOf:")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _violations(method, pattern, query, body, status, reply):
    from jsonschema import Draft202012Validator

    operation = specification()["paths"][f"/api/v1/{pattern}"][method.lower()]
    found = list(query.keys() - {parameter["name"] for parameter in operation["parameters"]})
    if status < 400 and str(status) not in operation["responses"]:
        found.append(f"status {status}")
    documented = operation["responses"].get(str(status), {})
    for part, value in ((operation.get("requestBody", {}), body), (documented, reply)):
        schema = part.get("content", {}).get("application/json", {}).get("schema")
        if schema and not (value is None and status == 204):
            validator = Draft202012Validator(schema | {"components": specification()["components"]})
            found += [error.message for error in validator.iter_errors(value)]
    return [f"{method} {pattern}: {problem}" for problem in found]
