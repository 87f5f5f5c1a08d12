"""`lagwise forecast`: results to stdout or a file, everything else to stderr."""

import argparse
from dataclasses import replace

from lagwise.cli import many, output
from lagwise.cli.effects import with_effect_flags
from lagwise.cli.reading import as_argument, saved_analysis, tell, with_flags
from lagwise.core.wording import listed
from lagwise.errors import ReadError
from lagwise.forecasters.pretrained import DEFAULT_WEIGHTS
from lagwise.io import MAX_PANEL_BYTES, AmbiguousError, ReadChoices, Source
from lagwise.reporting.report import report
from lagwise.reporting.tables import forecast_table
from lagwise.reporting.workbook import workbook
from lagwise.workspace.choices import Analysis
from lagwise.workspace.results.comparison import compare
from lagwise.workspace.study import Study


def run(arguments: argparse.Namespace) -> int:
    """A saved analysis as it was saved; a data file as "Forecast it for me" would do it."""
    output.check_paths(arguments)
    source = Source.from_path(arguments.file, MAX_PANEL_BYTES)
    if source.is_saved_analysis:
        analysis = saved_analysis(source, arguments)
    else:
        analysis = Analysis(source, with_flags(ReadChoices(), arguments)).automatic()
    if arguments.horizon is not None:
        analysis = replace(analysis, horizon=arguments.horizon)
    if weights := arguments.pretrained:
        analysis = replace(analysis, pretrained=DEFAULT_WEIGHTS if weights is True else weights)
    if many.is_wanted(analysis, arguments):
        return many.run(analysis, arguments)
    study = _study(analysis, arguments)
    table = forecast_table(study)
    tell([*study.data.reading.notes, *_unused_future(study), *study.notes])
    if arguments.origins != 0:
        tell([compare(study, with_models=False).verdict.sentence])
    if arguments.report:
        output.write(arguments.report, report(study).encode())
    output.write_table(table, lambda: workbook(study), arguments.output)
    return 0


def _study(analysis: Analysis, arguments: argparse.Namespace) -> Study:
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
    return Study(
        replace(
            analysis,
            effects=with_effect_flags(analysis.effects, arguments, data.time_series(())),
            own_calendar=analysis.own_calendar or bool(arguments.country),
            origins=arguments.origins or analysis.origins,
        )
    )


def _unused_future(study: Study) -> list[str]:
    reading, used = study.data.reading, [driver.column for driver in study.analysis.effects.drivers]
    ahead = reading.columns.loc[reading.columns.index > reading.series.last_valid_index()]
    return many.unused_note([name for name, x in ahead.items() if x.count() and name not in used])
