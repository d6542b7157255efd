"""People play while the researcher uses the admin and the server is killed. Nothing may be lost."""

import random
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import requests
from websockets.exceptions import WebSocketException

from loanlab.core.draws import Stream, generator
from loanlab.core.money import to_cents
from loanlab.loan.condition import Condition
from loanlab.loan.procedure import standing_of
from loanlab.loan.rules import Scheme
from tests.support.sockets import Socket
from tests.support.visitor import ANSWERS, Visitor

SEED = 7
OFFERED = re.compile(r'name="action" value="(improve|apply)"')


@dataclass
class Plan:
    players: int = 12
    places: int = 400
    pause: float = 0.2
    monitors: int = 200
    data_tabs: int = 200
    exports: int = 20
    creations: int = 5
    kills: int = 5


class Chaos:
    """Any hang, lost answer or wrong bonus raises. `done` counts what was survived."""

    def __init__(self, server, plan, postgres):
        self.server, self.plan, self.postgres = server, plan, postgres
        self.session = server.create_session("study1", plan.places, seed=str(SEED))
        self.admin = server.admin()
        self.labels = iter(range(plan.places))
        self.acknowledged = {}  # for each label, the answer that each column must hold
        self.done = Counter()
        self.outages = 0  # odd during one
        self.is_over = threading.Event()

    def run(self):
        with ThreadPoolExecutor(self.plan.players + 4) as pool:
            players = [pool.submit(self.keep_playing) for _ in range(self.plan.players)]
            try:
                for stage in range(self.plan.kills):
                    chores = [
                        pool.submit(self.repeat, chore, times // self.plan.kills)
                        for chore, times in [
                            (self.open_monitor, self.plan.monitors),
                            (self.load_data_tab, self.plan.data_tabs),
                            (self.export, self.plan.exports),
                            (self.create_session, self.plan.creations),
                        ]
                    ]
                    time.sleep(random.Random(stage).uniform(0.05, 1))
                    self.kill()
                    for chore in chores:
                        chore.result()
            finally:
                self.is_over.set()
            for player in players:
                player.result()
        self.check_export()
        return self.done

    def kill(self):
        self.outages += 1
        self.server.stop()
        self.server.start()
        self.outages += 1
        self.done["kills"] += 1
        if self.postgres:
            time.sleep(0.5)
            self.outages += 1
            self.postgres.crash()
            self.postgres.start()
            self.outages += 1
            self.done["PostgreSQL crashes"] += 1

    def persist(self, action):
        """Try again after a failure, but only if it fell in an outage. A timeout never does."""
        while True:
            before = self.outages
            try:
                return action()
            except (requests.Timeout, TimeoutError):
                raise
            except (OSError, EOFError, WebSocketException, AssertionError):
                if before == self.outages and before % 2 == 0:
                    raise
                time.sleep(0.1)

    def repeat(self, chore, times):
        for _ in range(times):
            self.persist(chore)
            self.done[chore.__name__] += 1

    def open_monitor(self):
        assert self.admin.get(
            f"{self.server.url}/SessionMonitor/{self.session.code}", timeout=30
        ).ok
        with Socket(self.server.url, f"/session_monitor/{self.session.code}", self.admin) as socket:
            assert "rows" in socket.receive()
        time.sleep(self.plan.pause)

    def load_data_tab(self):
        response = self.admin.get(f"{self.server.url}/session_data/{self.session.code}", timeout=30)
        assert len(response.json()[0]) == self.plan.places

    def export(self):
        with Socket(self.server.url, "/export", self.admin) as socket:
            assert "participant.code" in socket.ask({}).get("data", "")

    def create_session(self):
        form = {"session_config": "study2", "num_participants": str(self.plan.places)}
        with Socket(self.server.url, "/create_session", self.admin) as socket:
            assert "session_url" in socket.ask(form)

    def keep_playing(self):
        while not self.is_over.is_set() and (number := next(self.labels, None)) is not None:
            self.play(f"synthetic{number}", random.Random(number))

    def play(self, label, rng):
        visitor = self.persist(lambda: Visitor(f"{self.session.link}?participant_label={label}"))
        answers = self.acknowledged[label] = {}
        rounds = 0
        while visitor.page != "Payment":
            url, page = visitor.url, visitor.page
            form = dict(ANSWERS.get(page, {}))
            if page == "Round":
                rounds += 1
                form["action"] = rng.choice(OFFERED.findall(visitor.html))
                answers[f"loan_game.{rounds}.player.action"] = form["action"]
            elif page == "Comment":
                answers["survey.1.player.fairness_comment"] = form["fairness_comment"] = label
            self.persist(lambda url=url, form=form: visitor.post(url, **form))
            # Someone whose last answer was undone would be sent back, or kept on this page.
            assert _page_number(visitor.url) > _page_number(url), f"{label} lost an answer"
            self.done["answers"] += 1
            self.is_over.wait(self.plan.pause)

    def check_export(self):
        assert self.server.rest("GET", "/api/export_wide").ok, "a session is half made"
        rows = {row["participant.label"]: row for row in self.session.export()}
        for label, answers in self.acknowledged.items():
            assert answers.items() <= rows[label].items(), f"{label} lost an answer"
            _check_draws_and_bonus(rows[label])
            self.done["bonuses"] += 1


def _page_number(url):
    return int(url.rpartition("/")[2])


def _check_draws_and_bonus(row):
    condition = Condition.from_config({})
    rules = condition.rules
    standing = standing_of(row["participant.treatment"], row["participant.applicant_group"])
    level, balance = int(row["loan_game.1.player.level_before"]), rules.start_coins
    for number in range(1, rules.max_rounds + 1):
        rng = generator(SEED, Stream.ROUND, int(row["participant.id_in_session"]), number)
        improving = row[f"loan_game.{number}.player.action"] == "improve"
        level, _, coins, _ = rules.transition(standing, Scheme.CONSTANT).sample(
            level, improving, rng
        )
        balance += int(coins)
        assert int(row[f"loan_game.{number}.player.balance"]) == balance, "a draw changed"
    assert to_cents(row["participant.payoff"]) == condition.bonus_cents(balance), "a wrong bonus"
