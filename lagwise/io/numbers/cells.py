"""One cell as a number."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from babel.core import get_global

from lagwise.io.tables.table import StoredNumber

# The ISO 4217 codes of the currencies in use since 2000, by their last day.
_CODES = "|".join(
    {
        code
        for currencies in get_global("territory_currencies").values()
        for code, _, end, is_tender in currencies
        if is_tender and (end is None or end >= (2000,))
    }
)
_CURRENCY = (
    rf"(?:[A-Z]{{0,3}}[$€£¥₹₽₩₺₪₴₫₦₱฿¢¤]|(?=[A-Z]{{3}})(?:{_CODES})"
    r"|kr\.?|zł|Kč|Ft|lei|Fr\.|Rs\.?|S/\.?|Rp|RM|R)"
)
_TO_ASCII = str.maketrans("\xa0\u202f\u2009０１２３４５６７８９．，－％", "   0123456789.,-%")
_GROUPING = "[ '’]"
_NO_CENTS = re.compile(r"(?<=\d[.,])[-−–—]{1,2}")  # "1.405,-" is a whole amount
_WRITTEN = re.compile(
    rf"(?P<before>(?:[-−–+('\s]|{_CURRENCY})*)"
    rf"(?P<digits>[.,]?\d(?:\d|[.,]|{_GROUPING}(?=\d{{3}}))*)(?P<exponent>[eE][-+]?\d{{1,3}})?"
    r"(?P<after>\D{0,20}|\s*\[\w+\]|\s+\(\d\)|\s*[a-z]+[23])",
    re.ASCII,
)
_AFTER = re.compile(
    rf"(?P<scale>[kKMB](?![a-zA-Z]))?(?P<signs>(?:[-−)% ]|{_CURRENCY}(?![a-zA-Z]))*)(?P<rest>.*)",
    re.DOTALL,
)
_FLAG = re.compile(r"\*+|[†‡¹²³]|[bcdefnprsuz]{1,3}|[EPR]|\(\w{1,3}\)?|\[\w+\]")
LARGEST = 1e300  # leaves room to total a column
_SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9}
_PLAIN = re.compile(r"-?\d{1,99}(\.\d+)?", re.ASCII)
DURATION = re.compile(r"(-?)(\d{1,6}):([0-5]\d)(?::([0-5]\d))?", re.ASCII)
_ACCOUNTING_ZERO = re.compile(rf"{_CURRENCY}\s*[-–]|[-–]\s*{_CURRENCY}")
_MISSING = re.compile(
    r"[-–—.…:?/*_ ]*|: ?[a-z]{1,3}|#[\w/!?. ]+|\(?(n[./]?[ad]\.?|nan|nat|null|none|nil|x|missing"
    r"|no data|not available|<na>|\\n|k\.a\.|s/d|[-+]?inf)\)?|\([a-z]\)|\[[a-z]\]",
    re.IGNORECASE,
)
_GRAMMARS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([, ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([. ]\d{3})+)(,\d*)?"),
}
_TO_PLAIN = {".": str.maketrans("", "", ", "), ",": str.maketrans(",", ".", ". ")}
YES_NO = dict.fromkeys(("true", "yes", "y", "ja", "oui", "si", "sí", "sim", "wahr", "vrai"), 1.0)
YES_NO |= dict.fromkeys(("false", "no", "n", "nein", "non", "não", "nee", "falsch", "faux"), 0.0)


class Written(NamedTuple):
    """The parts of a number as it is written."""

    digits: str  # with decimal and thousands marks
    exponent: str
    factor: float  # the sign, and a scale such as "M"
    unit: str  # any text after the number that is no currency, percent sign or flag


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text))


def is_number(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text)) or _is_dressed_number(text)


@lru_cache(maxsize=4096, typed=True)
def _is_dressed_number(text: str) -> bool:
    return any(not math.isnan(to_number(text, mark)) for mark in _GRAMMARS)


def to_number(text: str, decimal: str, unit: str = "") -> float:
    """The cell's value, or NaN. `unit` is text that may follow the number."""
    if isinstance(text, StoredNumber) or (decimal == "." and _PLAIN.fullmatch(text)):
        number = float(text)
    elif (written := take_apart(text)) is None:
        return 0.0 if _ACCOUNTING_ZERO.fullmatch(text) else math.nan
    elif written.unit in ("", unit) and _GRAMMARS[decimal].fullmatch(written.digits):
        number = written.factor * float(
            written.digits.translate(_TO_PLAIN[decimal]) + written.exponent
        )
    else:
        return math.nan
    return number if abs(number) < LARGEST else math.nan


def to_hours(text: str) -> float:
    """A duration such as "37:30" in hours, or NaN."""
    if not (match := DURATION.fullmatch(text)):
        return math.nan
    hours = int(match[2]) + int(match[3]) / 60 + int(match[4] or 0) / 3600
    return -hours if match[1] else hours


def possible_marks(text: str) -> str:
    """The decimal marks that the cell allows: both for "1.234", none if it holds no mark."""
    written = None if isinstance(text, StoredNumber) else take_apart(text)
    if written is None or not ("." in written.digits or "," in written.digits):
        return ""
    return "".join(mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(written.digits))


def take_apart(text: str) -> Written | None:
    if len(text) >= 60:
        return None
    match = _WRITTEN.fullmatch(_NO_CENTS.sub("0", text.translate(_TO_ASCII)))
    after = match and _AFTER.fullmatch(match["after"])
    if not match or not after:
        return None
    signs = match["before"] + after["signs"]
    is_negative = any(minus in signs for minus in "-−–") or ("(" in signs and ")" in signs)
    factor = _SCALES.get(after["scale"], 1.0) * (-1 if is_negative else 1)
    unit = "" if _FLAG.fullmatch(after["rest"]) else after["rest"]
    return Written(re.sub(_GROUPING, " ", match["digits"]), match["exponent"] or "", factor, unit)
