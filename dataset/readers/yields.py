"""Yields as lab notebooks have them, and the filter that keeps failed experiments out."""

import re
import unicodedata

_NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_YIELD = re.compile(
    rf"(?P<below><=?|≤)?\s*(?:>=?|≥|~|≈|ca\.?|approx\.?|about)?\s*(?P<number>-?{_NUMBER})\s*%?"
    rf"(?:\s*(?:-|\N{{EN DASH}}|to)\s*{_NUMBER}\s*%?)?"  # a range counts as its lower end
    r"(?:\s*\(.*\))?",  # a remark, as in '85% (NMR)'
    re.IGNORECASE,
)


def yield_error(text: str, minimum: float) -> str | None:
    """Why `text` does not show a yield of at least `minimum`, or None if it does."""
    text = unicodedata.normalize("NFKC", text).strip()
    if not text:
        return "no yield is recorded"
    least = _least_yield(text)
    if least is None:
        return f"the yield is not a number: {text!r}"
    if least < minimum:
        return f"the yield is below {minimum:g}: {text}"
    return None


def _least_yield(text: str) -> float | None:
    if text.lower().startswith("quant"):
        return 100.0
    match = _YIELD.fullmatch(text)
    if match is None:
        return None
    return 0.0 if match["below"] else float(match["number"].replace(",", "."))
