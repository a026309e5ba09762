"""From a prediction to evidence: expression, survival, outside databases and enrichment."""

from mirlink.studying.differential_expression import ExpressionOptions, expression
from mirlink.studying.enrichment import EnrichOptions, enrich
from mirlink.studying.hidden_disease import recovery
from mirlink.studying.prognosis import SurvivalOptions, survival
from mirlink.studying.result import Study
from mirlink.studying.validation import ValidateOptions, validate

__all__ = [
    "EnrichOptions",
    "ExpressionOptions",
    "Study",
    "SurvivalOptions",
    "ValidateOptions",
    "enrich",
    "expression",
    "recovery",
    "survival",
    "validate",
]
