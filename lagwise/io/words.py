"""The words of dates and headers, in the major European languages."""

import json
import re
import unicodedata
from functools import lru_cache
from importlib.resources import files

# Babel's names, stored because loading its 24 locales takes longer than reading a large file.
NAMES = json.loads(files("lagwise.io").joinpath("dates/names.json").read_bytes())
MONTHS = {name: n for n, names in enumerate(NAMES["months"], 1) for name in names.split()}
MONTH_NAMES = [names.split()[0] for names in NAMES["months"]]  # one for each
MONTHS["mrz"] = 3  # as German Excel abbreviates März
WEEKDAYS = set(" ".join(NAMES["weekdays"]).split())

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
_ENDS_IN_NUMBER = re.compile(r"[^\W\d][-_ .#]?\d+$")  # "Q10" and "SKU 1001" are things' names
_PRICE = re.compile(r"price|preis|prix|pre(ci|c|zz)o|prijs")
_TOTAL = re.compile(r"(grand |sub)?(totale?s?|totaal|sum|summe|gesamt|insgesamt|average|mean)\W*")


def folded(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(char for char in decomposed if not unicodedata.combining(char))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", folded(text))


@lru_cache(maxsize=1024)
def unit_named(header: str) -> str | None:
    """The unit of time, or "date", that is all that a header names: "Month no." gives "month"."""
    if _ENDS_IN_NUMBER.search(header):
        return None
    words = _HEADER_FILLERS.sub("", " ".join(words_of(header))).split()
    if words[1:] == ["year"] or words[1:] == ["month"]:  # "day of year"
        words = words[:1] if " of " in folded(header).replace("_", " ") else words
    return _HEADER_MEANINGS.get(words[0]) if len(words) == 1 else None


def mentions_time(header: str) -> bool:
    """Whether a header names time: "Order date" does, "Sales per day" does not."""
    words = _camel_words(header)
    meanings = [_HEADER_MEANINGS.get(word) for word in words]
    return bool(unit_named(header)) or "date" in meanings or (bool(words) and all(meanings))


def is_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(folded(text)))


def is_price(header: str) -> bool:
    return bool(_PRICE.search(folded(header)))


def is_identifier(header: str) -> bool:
    """Whether a header names a label, as "Order ID" and "store_nbr" do, and not an amount."""
    *thing, last = ([] if _ENDS_IN_NUMBER.search(header) else _camel_words(header)) or [""]
    return last in ("id", "sku", "zip") or (bool(thing) and last in ("no", "nr", "nbr"))


def _camel_words(header: str) -> list[str]:
    return words_of(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header))
