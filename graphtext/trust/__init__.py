"""How far to trust a model's labels, why it gave them, and what would improve them."""

from graphtext.trust.acceptance import UNFAMILIAR, UNSURE, reasons_to_review, threshold_for
from graphtext.trust.explanation import Explanation, explain
from graphtext.trust.review import Review, review
from graphtext.trust.shares import Share, Tally

__all__ = [
    "UNFAMILIAR",
    "UNSURE",
    "Explanation",
    "Review",
    "Share",
    "Tally",
    "explain",
    "reasons_to_review",
    "review",
    "threshold_for",
]
