"""The loan study, as the tools see it."""

from collections.abc import Hashable, Sequence

from loanlab.core.columns import player_column
from loanlab.core.config import Config
from loanlab.core.declarations import Declarations
from loanlab.core.exclusions import REPEAT, REVIEW, SHARED, Exclusion, attention_check
from loanlab.core.experiment import Experiment
from loanlab.core.factors import FactorLevel
from loanlab.core.outcomes import Outcome
from loanlab.core.questionnaire import Item, Question
from loanlab.core.study import Study
from loanlab.loan import demographics, survey
from loanlab.loan.columns import APPLICANT, LOAN_APPS
from loanlab.loan.condition import Condition
from loanlab.loan.lenders import Lender
from loanlab.loan.mechanics import MECHANICS, Switches
from loanlab.loan.outcomes import PAPER_OUTCOMES
from loanlab.loan.procedure import Procedure
from loanlab.loan.rules import MOST_ROUNDS, TOP_LEVEL, Rules, Scheme

_ATTENTION = player_column("survey", survey.ATTENTION_CHECK.name)
_OUTSIDE = "participant.outside_groups"
_AT_RANDOM = {"treatment": ("fair", "unfair"), "improvement": ("easy_to_hard", "hard_to_easy")}
# The rules of which the tutorial shows nothing, or only whether they are zero.
_HIDDEN_RULES = {
    "approval_base", "approval_step", "approval_bias", "improvement_chance",
    "improvement_easy_chance", "improvement_hard_chance", "crowd_min", "crowd_max", "crowd_share",
    "fixed_bonus",
}  # fmt: skip
_SLOPES = _AT_RANDOM["improvement"]
# The keys that matter only where another has one of some values.
_NEEDS: dict[str, tuple[str, tuple[FactorLevel, ...]]] = {
    "approval_bias": ("treatment", ("unfair",)),
    "improvement_cost": ("improvement", ("constant", *_SLOPES)),
    "improvement_chance": ("improvement", ("constant",)),
    "improvement_easy_chance": ("improvement", _SLOPES),
    "improvement_hard_chance": ("improvement", _SLOPES),
    "appeal_cost": ("appeals", (True,)),
    "appeal_chance": ("appeals", (True,)),
    "belief_prize": ("beliefs", ("paid",)),
    "markets": ("lender", ("learning",)),
    "lender_prior": ("lender", ("learning",)),
}


class Loan(Experiment):
    name = "loan"
    app = "loan_game"
    rounds = MOST_ROUNDS
    players = LOAN_APPS
    participant = APPLICANT
    sections = (Procedure, Rules, *MECHANICS, Lender)
    declarations = Declarations
    scales = survey.SCALES
    exclusions = (
        *SHARED,
        attention_check([_ATTENTION], lambda answer: answer != survey.ATTENTION_ANSWER),
        REVIEW,
        REPEAT,
        Exclusion("outside_groups", "Outside the two gender groups", (_OUTSIDE,)),
    )
    needed = {
        **Experiment.needed,
        "loan_game": ("action", "level_before", "level", "approved", "balance"),
        "survey": ("attention_check",),
        "participant": (
            "treatment", "applicant_group", "improvement_scheme", "start_level", "outside_groups",
        ),
        "session.config": (
            "treatment", "grouping", "improvement", "max_rounds", "start_coins", "application_cost",
            "approval_reward", "improvement_cost", "approval_base", "approval_step", "fixed_bonus",
            "approval_bias", "improvement_chance", "improvement_easy_chance", "bonus_dollars",
            "improvement_hard_chance", "bonus_coins",
        ),
    }  # fmt: skip
    fixed_keys = {"grouping": "people are assigned within the groups that it makes"}
    stored_as = {"improvement": "improvement_scheme"}
    tidy_as = {"appeals": "appeals_offered"}
    reserved = frozenset({
        "actions", "advantaged", "appeals_offered", "applicant", "belief_error", "disadvantaged",
        "fair_ai", "final_balance", "game_end", "groups", "initial_level", "last_round", "optimism",
        "reasons", "result", "retention", "round_reached_at", "rounds_seen", "standing",
    })  # fmt: skip

    def implied_factors(self, config: Config) -> dict[str, Sequence[FactorLevel]]:
        values = Procedure.defaults() | dict(config)
        return {key: levels for key, levels in _AT_RANDOM.items() if values[key] == "random"}

    def check_cell(self, config: Config) -> None:
        Condition.from_config(config)

    def questions(self, config: Config) -> Sequence[Question | Item]:
        """Gender is always among them, because the tutorial may ask for it."""
        items = (item for scale in self.scales for item in scale.items)
        about_them = demographics.asked_in(Study.from_config(config))
        return [survey.GENDER, *about_them, *items, survey.ATTENTION_CHECK]

    def shown_early(self, config: Config) -> Hashable:
        rules, procedure = Rules.from_config(config), Procedure.from_config(config)
        return (
            *(value for key, value in rules if key not in _HIDDEN_RULES),
            rules.approval_step > 0,
            procedure.offers_improvement,
            procedure.max_quiz_attempts,
            Switches.from_config(config),
        )

    def groups(self, config: Config) -> tuple[str, ...]:
        return Procedure.from_config(config).groups

    def outcomes(self, configs: Sequence[Config]) -> Sequence[Outcome]:
        mechanics = (each for config in configs for each in Switches.from_config(config))
        added = (outcome for mechanic in mechanics for outcome in mechanic.outcomes())
        return (*PAPER_OUTCOMES, *dict.fromkeys(added))

    def constant_outcomes(self, config: Config) -> dict[str, str]:
        game = Condition.from_config(config)
        if game.rules.max_rounds == 1:
            return dict.fromkeys(["improvement", "retention"], "max_rounds is 1")
        if game.scheme == Scheme.NONE:
            return {"improvement": "improvement is none"}
        is_at_the_top = game.rules.start_level_min == TOP_LEVEL
        return {"improvement": f"start_level_min is {TOP_LEVEL}"} if is_at_the_top else {}

    def idle_keys(self, config: Config) -> dict[str, str]:
        values = {key: at for section in self.sections for key, at in section.from_config(config)}
        return {
            key: f"{switch} is {values[switch]}"
            for key, (switch, needed) in _NEEDS.items()
            if values[switch] not in needed
        }


LOAN = Loan()
