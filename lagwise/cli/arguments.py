"""The analysis that a command's file and flags stand for."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from lagwise.box_jenkins.forecaster import OWN_MODEL
from lagwise.cli.reading import as_argument, flags_in, saved_analysis, source_at, tell, with_flags
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.io import MAX_PANEL_BYTES, AmbiguousError, ReadChoices
from lagwise.panel.collection import Collection
from lagwise.panel.products import named_products
from lagwise.regressors.drivers.events import shock_at
from lagwise.workspace.choices import Analysis, Data
from lagwise.workspace.data.tables import collection_of, date_order
from lagwise.workspace.entry import typed
from lagwise.workspace.entry.arguments import with_arguments, with_shocks
from lagwise.workspace.entry.launches import with_products
from lagwise.workspace.entry.planning_files import Reader
from lagwise.workspace.table import opening

_OF_A_TABLE = ("by", "totals", "scheduler", "split", "like", "replaces")


def analysis_of(arguments: Namespace) -> Analysis:
    source = source_at(arguments.file)
    if source.is_saved_analysis:
        analysis = saved_analysis(source, arguments)
    else:
        reading = with_flags(ReadChoices(), arguments)
        analysis = Analysis.of(source, reading, limit=MAX_PANEL_BYTES).automatic()
    is_asked = any(flags_in(arguments, *_OF_A_TABLE).values())
    is_table = is_asked or opening.names_its_series(analysis.data)
    if arguments.by or (is_table and not analysis.data.keys):
        analysis = opening.as_whole_table(analysis, tuple(arguments.by or ()))
    if arguments.split:
        analysis = opening.with_split(analysis, arguments.split)
    table = _readable(analysis.data)
    analysis = with_arguments(
        analysis,
        regressors=arguments.driver,
        country=False if (arguments.country or "").lower() == "none" else arguments.country,
        **flags_in(arguments, "subdivision", "totals", "available", "borrow"),
    )
    for name, dates in arguments.event:
        for text in dates.split(","):
            first, last = typed.span(text, table.calendar, date_order(analysis))
            shock = shock_at("one-off", first, last, name, table.calendar, table.frequency)
            analysis = with_shocks(analysis, [shock])
    if arguments.like or arguments.replaces:
        launch = typed.time(arguments.launch, table.calendar, date_order(analysis))
        like, replaces = (
            {new: {"like": old, "scale": arguments.scale, "launch": launch} for new, old in pairs}
            for pairs in (arguments.like, arguments.replaces)
        )
        analysis = with_products(analysis, named_products(table, like, replaces))
    return _with_model(analysis, arguments.model)


def _with_model(analysis: Analysis, model: str | None) -> Analysis:
    if not model:
        return analysis
    name = OWN_MODEL if model == "sarima" else RECOMMENDED
    if not analysis.data.keys:
        return analysis.choosing(forecaster=name)
    own = dict.fromkeys(collection_of(analysis.data).spans, analysis.usual) | dict(analysis.own)
    return analysis.with_own({key: replace(each, forecaster=name) for key, each in own.items()})


def _readable(data: Data) -> Collection:
    try:
        return collection_of(data)
    except AmbiguousError as error:
        keys = [each.column for each in getattr(error, "decisions", ()) if each.is_key]
        if keys and "where" in error.options[0].changes and not data.keys:
            flags = " ".join(f"--by {as_argument(key)}" for key in keys)
            error.add_note(f"To forecast them all, add {flags}.")
        raise


def with_side_file(
    analysis: Analysis, read: Reader, path: Path | None, arguments: Namespace
) -> Analysis:
    if path:
        roles = {header: None if role == "none" else role for header, role in arguments.column}
        analysis, account = read(analysis, source_at(path), roles)
        tell(account.notes)
    return analysis
