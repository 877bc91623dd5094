"""Users' text stays text, wherever it is written."""

import re

# Excel also starts a formula at +, - or @. Without a letter, that is a number and does no harm.
# A text that only looks guarded matches too, so that it gets a guard of its own to lose.
_FORMULA = re.compile(r"'*+\s*(=|[-+@](?![\d.,]+[eE][-+]?\d+\Z).*?[^\W\d])", re.DOTALL)


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def guard_cell(text: str) -> str:
    """Put a quote before a CSV cell that a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard_cell(cell: str) -> str:
    """Undo `guard_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
