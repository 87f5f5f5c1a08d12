"""The analysis that a command's file and flags stand for."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

from lagwise.box_jenkins.forecaster import OWN_MODEL
from lagwise.cli.reading import as_argument, saved_analysis, source_at, tell, with_flags
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.io import MAX_PANEL_BYTES, AmbiguousError, ReadChoices, Source
from lagwise.panel.products import named_products
from lagwise.regressors.drivers.events import shock_at
from lagwise.workspace.choices import Analysis, Data
from lagwise.workspace.data.tables import collection_of, date_order
from lagwise.workspace.entry import planning_files, typed
from lagwise.workspace.entry.arguments import with_effects
from lagwise.workspace.entry.launches import with_products
from lagwise.workspace.table import opening

NO_COUNTRY = "none"
_OF_A_TABLE = ("by", "totals", "scheduler", "split", "like", "replaces")


def analysis_of(source: Source, arguments: argparse.Namespace) -> Analysis:
    if source.is_saved_analysis:
        analysis = saved_analysis(source, arguments)
    else:
        data = Data(source, with_flags(ReadChoices(), arguments), limit=MAX_PANEL_BYTES)
        analysis = Analysis(data).automatic()
    is_asked = any(getattr(arguments, name) for name in _OF_A_TABLE)
    is_table = is_asked or opening.names_its_series(analysis.data)
    if arguments.by or (is_table and not analysis.data.keys):
        analysis = opening.as_whole_table(analysis, tuple(arguments.by or ()))
    if arguments.split:
        analysis = opening.with_split(analysis, arguments.split)
    _require_readable(analysis.data)
    given = {name: getattr(arguments, name) for name in ("totals", "available", "borrow")}
    analysis = analysis.choosing(**{name: x for name, x in given.items() if x is not None})
    country = False if str(arguments.country).lower() == NO_COUNTRY else arguments.country
    country = None if arguments.country is None else country
    analysis = with_effects(analysis, arguments.driver, country, arguments.subdivision, None)
    return _with_model(_with_products(_with_events(analysis, arguments), arguments), arguments)


def _with_model(analysis: Analysis, arguments: argparse.Namespace) -> Analysis:
    if not arguments.model:
        return analysis
    name = OWN_MODEL if arguments.model == "sarima" else RECOMMENDED
    if not analysis.data.keys:
        return analysis.choosing(forecaster=name)
    own = dict.fromkeys(collection_of(analysis.data).spans, analysis.usual) | dict(analysis.own)
    return analysis.with_own({key: replace(each, forecaster=name) for key, each in own.items()})


def _require_readable(data: Data) -> None:
    try:
        collection_of(data)
    except AmbiguousError as error:
        keys = [each.column for each in getattr(error, "decisions", ()) if each.is_key]
        if keys and "where" in error.options[0].changes and not data.keys:
            flags = " ".join(f"--by {as_argument(key)}" for key in keys)
            error.add_note(f"To forecast them all, add {flags}.")
        raise


def _with_events(analysis: Analysis, arguments: argparse.Namespace) -> Analysis:
    table, shocks = collection_of(analysis.data), analysis.usual.effects.shocks
    for name, dates in arguments.event or ():
        for text in dates:
            first, last = typed.span(text, table.calendar, date_order(analysis))
            shocks += (shock_at("one-off", first, last, name, table.calendar, table.frequency),)
    return analysis.with_usual(analysis.usual.with_effects(shocks=shocks))


def _with_products(analysis: Analysis, arguments: argparse.Namespace) -> Analysis:
    if not (arguments.like or arguments.replaces):
        return analysis
    table = collection_of(analysis.data)
    launch = typed.time(arguments.launch or "", table.calendar, date_order(analysis))
    like, replaces = (
        {new: {"like": old, "scale": arguments.scale, "launch": launch} for new, old in pairs or ()}
        for pairs in (arguments.like, arguments.replaces)
    )
    return with_products(analysis, named_products(table, like, replaces))


def with_side_files(analysis: Analysis, arguments: argparse.Namespace) -> Analysis:
    given = vars(arguments)
    roles = {header: None if role == "none" else role for header, role in arguments.column or ()}
    readers: list[tuple[planning_files.Reader, Path | None]] = [
        *(
            (partial(planning_files.with_plan_file, name=x.stem), x)
            for x in given.get("future") or ()
        ),
        (planning_files.with_override_file, given.get("overrides")),
        (planning_files.with_stock_file, given.get("stock")),
    ]
    for read, path in readers:
        if path:
            analysis, account = read(analysis, source_at(path), roles)
            tell(account.notes)
    return analysis
