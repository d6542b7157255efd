from loanlab.analysis.loan.comparison import optimal_play_sections

__all__ = ["optimal_play_sections"]
