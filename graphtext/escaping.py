"""Users' text stays text, wherever it is written."""

import re

# Excel also starts a formula at +, - or @. Without a letter, that is a number and does no harm.
_FORMULA = re.compile(r"\s*(=|[-+@](?![\d.,]+[eE][-+]?\d+\Z).*?[^\W\d])", re.DOTALL)


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def csv_cell(text: str) -> str:
    """With a quote in front, if a spreadsheet would otherwise run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text
