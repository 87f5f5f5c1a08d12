"""`lagwise forecast`: results to stdout or a file, everything else to stderr."""

import argparse
import sys
from dataclasses import replace

from lagwise.cli import many, output
from lagwise.cli.effects import unused_note, with_effect_flags
from lagwise.cli.reading import as_argument, saved_analysis, tell, with_flags
from lagwise.core.wording import listed
from lagwise.errors import ReadError
from lagwise.forecasters.pretrained import DEFAULT_WEIGHTS
from lagwise.forecasters.verdicts import FEWEST_ORIGINS
from lagwise.io import MAX_PANEL_BYTES, AmbiguousError, ReadChoices, Source
from lagwise.panel.products import named_products
from lagwise.reporting.report import report
from lagwise.reporting.tables import forecast_table
from lagwise.reporting.workbook import workbook
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry.planning_files import with_override_file, with_plan_file
from lagwise.workspace.planning import focus
from lagwise.workspace.planning.launches import with_products
from lagwise.workspace.planning.roles import planned_reach
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.results.comparison import compare
from lagwise.workspace.storage.files import write_whole
from lagwise.workspace.storage.saving import to_json
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.study import Study

_OF_A_TABLE = ("by", "totals", "scheduler", "split", "available", "like", "replaces")


def run(arguments: argparse.Namespace) -> int:
    """A saved analysis as it was saved; a data file as "Forecast it for me" would do it."""
    source = Source.from_path(arguments.file, MAX_PANEL_BYTES)
    output.check_paths(arguments, source)
    if source.is_saved_analysis:
        analysis = saved_analysis(source, arguments)
    else:
        analysis = Analysis(source, with_flags(ReadChoices(), arguments)).automatic()
    if arguments.fresh:
        analysis = replace(analysis, stored=None)
    is_asked = any(getattr(arguments, name) for name in _OF_A_TABLE)
    if is_asked or analysis.table or focus.names_its_series(analysis):
        return forecast(_table_with_flags(analysis, arguments), arguments)
    return forecast(_series_with_flags(analysis, arguments), arguments)


def forecast(analysis: Analysis, arguments: argparse.Namespace) -> int:
    """The saved file is written last, so that a run that fails leaves it as it was."""
    if arguments.horizon is not None:
        analysis = replace(analysis, horizon=arguments.horizon)
    if weights := arguments.pretrained:
        analysis = replace(analysis, pretrained=DEFAULT_WEIGHTS if weights is True else weights)
    origins = FEWEST_ORIGINS if arguments.origins is None else arguments.origins

    def table() -> TableStudy:
        return TableStudy(analysis, MAX_PANEL_BYTES, origins if analysis.table else 0)

    for path in arguments.future or ():
        analysis = with_plan_file(table(), Source.from_path(path), path.stem)
    if arguments.overrides:
        analysis = with_override_file(table(), Source.from_path(arguments.overrides))
    study = table() if analysis.table or arguments.save else None
    status = many.run(study, arguments) if study and analysis.table else _one(analysis, arguments)
    if study and arguments.save:
        sys.stdout.flush()
        write_whole(arguments.save, to_json(minimised(study)))
    return status


def _one(analysis: Analysis, arguments: argparse.Namespace) -> int:
    study = Study(replace(analysis, origins=arguments.origins or analysis.origins))
    table, saved = forecast_table(study), study.saved()
    used = {driver.column for driver in analysis.effects.drivers}
    collection = study.data.collection
    unused = planned_reach(collection, (x for x in collection.drivers if x not in used))
    tell([*study.data.reading.notes, *unused_note(list(unused)), *study.notes])
    tell([f"{saved.sentence} Add --fresh for a new one."] if saved else [])
    if arguments.origins != 0:
        tell([compare(study, with_models=False).verdict.sentence])
    if arguments.report:
        write_whole(arguments.report, report(study).encode())
    output.write_table(table, lambda: workbook(study), arguments.output)
    return 0


def _table_with_flags(analysis: Analysis, arguments: argparse.Namespace) -> Analysis:
    if arguments.by or not analysis.table:
        analysis = focus.as_whole_table(analysis, tuple(arguments.by or ()), MAX_PANEL_BYTES)
    if arguments.split:
        analysis = focus.with_split(analysis, arguments.split, MAX_PANEL_BYTES)
    table, data = focus.table_of(analysis), focus.collection_of(analysis, MAX_PANEL_BYTES)
    about = {"scale": arguments.scale, "launch": arguments.launch}
    like, replaces = (
        {new: {"like": old, **about} for new, old in pairs or ()}
        for pairs in (arguments.like, arguments.replaces)
    )
    given = {name: getattr(arguments, name) for name in ("totals", "available", "borrow")}
    return focus.with_table(
        with_products(analysis, named_products(data, like, replaces), MAX_PANEL_BYTES),
        MAX_PANEL_BYTES,
        effects=with_effect_flags(table.effects, arguments, data.blank),
        own_calendar=table.own_calendar or bool(arguments.country),
        **{name: value for name, value in given.items() if value is not None},
    )


def _series_with_flags(analysis: Analysis, arguments: argparse.Namespace) -> Analysis:
    try:
        data = Study(analysis).data
    except AmbiguousError as error:
        keys = [each.column for each in getattr(error, "decisions", ()) if each.is_key]
        if keys and "where" in error.options[0].changes:
            flags = " ".join(f"--by {as_argument(key)}" for key in keys)
            error.add_note(f"To forecast them all, add {flags}.")
        raise
    drivers = list(data.reading.columns)
    if absent := [name for name in arguments.driver or () if name not in drivers]:
        others = f"Use {listed(drivers, 'or')}." if drivers else "It has no further numbers."
        raise ReadError(f"The file has no driver called {listed(absent, 'or')}. {others}")
    return replace(
        analysis,
        effects=with_effect_flags(analysis.effects, arguments, data.time_series(())),
        own_calendar=analysis.own_calendar or bool(arguments.country),
    )
