"""Studies of a researcher's own, as changes to study 1."""

TRUST = {"items": ["I would rely on this AI.", "I doubt its decisions."], "reversed": [2]}
EXAMPLE = {
    "factors": {
        "treatment": ["fair", "unfair"],
        "improvement_cost": [5, 10],
        "tone": ["plain", "warm"],
    },
    "scales": {"trust": TRUST | {"points": 7}},
    "hypotheses": {
        "H1": {"outcome": "trust", "term": "improvement_cost[10]", "effect": -1.0, "sd": 3}
    },
}
THREE_BIASES = {
    "treatment": "unfair",
    "factors": {"approval_bias": [0.0, 0.05, 0.1]},
    "hypotheses": {
        "H1": {"outcome": "retention", "term": "approval_bias:group[blue]", "effect": -20}
    },
}
TWO_BY_TWO_BY_THREE = {
    "factors": {
        "treatment": ["fair", "unfair"],
        "improvement": ["constant", "none"],
        "max_rounds": [3, 5, 8],
    },
    "hypotheses": {
        "H1": {"outcome": "perceived_fairness", "term": "fair_ai:max_rounds[8]", "effect": 4}
    },
}
