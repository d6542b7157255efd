"""All that holds for the people in one cell of a loan study, and what they are paid."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from loanlab.core.config import Config
from loanlab.core.errors import ConfigError
from loanlab.core.language import ngettext
from loanlab.core.money import Money
from loanlab.core.study import Study
from loanlab.loan.lenders import Lender
from loanlab.loan.mechanics import Switches
from loanlab.loan.procedure import Procedure
from loanlab.loan.rules import Rules, Scheme


def format_coins(coins: int) -> str:
    return ngettext("{count} coin", "{count} coins", coins)


@dataclass(frozen=True)
class Condition:
    rules: Rules
    procedure: Procedure
    switches: Switches
    lender: Lender
    money: Money

    @classmethod
    def from_config(cls, config: Config) -> Self:
        """For a cell that people can play to the end.

        `Rules` alone allows a balance that could run out, because the solver ignores the balance.
        """
        sections = Rules.from_config(config), Procedure.from_config(config)
        money = Study.from_config(config).local_money
        condition = cls(*sections, Switches.from_config(config), Lender.from_config(config), money)
        if (shortfall := -condition.lowest_balance) > 0:
            enough = condition.rules.start_coins + shortfall
            raise ConfigError(
                f"the balance could run out: raise start_coins to {enough}, "
                "or lower application_cost, improvement_cost, max_rounds or any appeal_cost"
            )
        return condition

    @property
    def scheme(self) -> Scheme:
        return Scheme(self.procedure.improvement)

    @property
    def teaches_improvement(self) -> bool:
        return self.procedure.offers_improvement and self.rules.max_rounds > 1

    @property
    def lowest_balance(self) -> int:
        """That of someone who pays for everything and never wins."""
        without_appeals = self.rules.lowest_balance(self.procedure.offers_improvement)
        return without_appeals - self.switches.appeals.most_spent(self.rules)

    def cents_for_coins(self, balance: int) -> int:
        """At the rate that the instructions give."""
        amount = Decimal(str(self.rules.bonus_dollars)) * balance / self.rules.bonus_coins
        return self.money.payable_cents(amount)

    @property
    def prize_cents(self) -> int:
        beliefs = self.switches.beliefs
        return self.money.payable_cents(beliefs.belief_prize) if beliefs.is_paid else 0

    @property
    def highest_bonus_cents(self) -> int:
        return self.cents_for_coins(self.rules.highest_balance()) + self.prize_cents

    @property
    def lowest_bonus_cents(self) -> int:
        return self.bonus_cents(self.lowest_balance)

    def bonus_cents(self, balance: int, prize_won: bool = False) -> int:
        """What someone who finishes is really paid, beside the base pay."""
        if self.rules.fixed_bonus:
            return self.highest_bonus_cents
        return self.cents_for_coins(balance) + prize_won * self.prize_cents
