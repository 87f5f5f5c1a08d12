"""The words of dates and headers, in the major European languages."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from babel.dates import get_day_names, get_month_names

# Where two languages share a name, the earlier one decides.
_LOCALES = "en en_GB de de_AT fr es it pt nl sv da nb fi pl cs sk hu ro ru uk bg el tr ca"

_HEADER_WORDS = {
    "year": "year years yr yyyy fy jahr annee an ano anno anio jaar ar aar rok vuosi ev год",
    "half": "half semester semestre halbjahr",
    "quarter": "quarter qtr q quartal trimestre kwartaal kvartal kwartal квартал",
    "month": "month months mon mo mm monat mois mes mese maand manad maned miesiac месяц",
    "week": "week wk woche kw kalenderwoche semaine semana settimana vecka uge uke неделя",
    "day": "day dd dy doy tag jour dia giorno dag dzien день",
    "hour": "hour hr hh he stunde heure hora ora uur час",
    "minute": "minute min minuto",
    "date": "date dates datum data fecha dato dt ds time datetime timestamp period periode periodo "
    "zeit zeitraum tid yearmonth yyyymm yyyymmdd epoch unix дата",
}
_HEADER_MEANINGS = {word: unit for unit, words in _HEADER_WORDS.items() for word in words.split()}
_HEADER_FILLERS = re.compile(r"\b(number|num|no|nr|name|of|the|iso|calendar|fiscal|ending|id)\b")
_TOTAL = re.compile(r"(grand |sub)?(totale?s?|totaal|sum|summe|gesamt|insgesamt|average|mean)\W*")


def folded(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(char for char in decomposed if not unicodedata.combining(char))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", folded(text))


@cache
def month_names() -> dict[str, int]:
    return _names(get_month_names) | {"mrz": 3}  # as German Excel abbreviates März


@cache
def weekday_names() -> dict[str, int]:
    return _names(get_day_names)


@lru_cache(maxsize=1024)
def unit_named(header: str) -> str | None:
    """The unit of time, or "date", that is all that a header names: "Month no." gives "month"."""
    words = _HEADER_FILLERS.sub("", " ".join(words_of(header))).split()
    if words[1:] == ["year"] or words[1:] == ["month"]:  # "day of year"
        words = words[:1] if " of " in folded(header).replace("_", " ") else words
    return _HEADER_MEANINGS.get(words[0]) if len(words) == 1 else None


def mentions_time(header: str) -> bool:
    """Whether a header names time: "Order date" does, "Sales per day" does not."""
    words = words_of(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header))
    meanings = [_HEADER_MEANINGS.get(word) for word in words]
    return bool(unit_named(header)) or "date" in meanings or (bool(words) and all(meanings))


def is_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(folded(text)))


def _names(lookup: Callable[..., Any]) -> dict[str, int]:
    return {
        word: number
        for locale in reversed(_LOCALES.split())
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in lookup(width, context, locale).items()
        for word in [max(words_of(name), key=len, default="")]
    }
