"""`lagwise forecast`: results to stdout or a file, everything else to stderr."""

from argparse import Namespace
from functools import partial

import pandas as pd

from lagwise.cli import many, output
from lagwise.cli.arguments import analysis_of, with_side_file
from lagwise.cli.reading import flags_in, tell
from lagwise.core.times import extended
from lagwise.core.wording import listed
from lagwise.reporting.report import report
from lagwise.reporting.settings import model_rows, transform_rows
from lagwise.reporting.tables import forecast_table
from lagwise.reporting.workbook import workbook
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.roles import planned_reach
from lagwise.workspace.entry.arguments import with_arguments
from lagwise.workspace.entry.planning_files import with_override_file, with_plan_file
from lagwise.workspace.series.comparison import compare
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.files import write_whole
from lagwise.workspace.storage.saving import save
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.table.study import TableStudy


def run(arguments: Namespace) -> int:
    """A saved analysis as it was saved; a data file as "Forecast it for me" would do it."""
    output.check_paths(arguments)
    with output.locked(arguments.save):
        analysis = analysis_of(arguments)
        return forecast(analysis.choosing(stored=None) if arguments.fresh else analysis, arguments)


def forecast(analysis: Analysis, arguments: Namespace) -> int:
    """The saved file is written last, so that a run that fails leaves it as it was."""
    origins = analysis.usual.origins  # the flag is for this run alone
    analysis = with_arguments(
        analysis, **flags_in(arguments, "horizon", "point", "pretrained", "origins")
    )
    for path in arguments.future:
        analysis = with_side_file(
            analysis, partial(with_plan_file, name=path.stem), path, arguments
        )
    analysis = with_side_file(analysis, with_override_file, arguments.overrides, arguments)
    study = TableStudy(analysis)
    if unused := [name for name in planned_reach(study.collection) if name in study.idle_columns]:
        flags = " ".join(f'--driver "{name}"' for name in unused)
        tell(
            [
                f"The file has future values of {listed(unused)}, which this forecast does not "
                f"use. To use them, add {flags}."
            ]
        )
    status = _one(study.series, arguments) if study.series else many.run(study, arguments)
    if arguments.report and (study.series or arguments.report.suffix.lower() in output.PAGES):
        write_whole(arguments.report, report(analysis).encode())
    table = forecast_table(study.series) if study.series else study.forecast()
    if arguments.with_origin:
        indexes = (
            [study.series.index] if study.series else map(study.result.index_of, study.result.nodes)
        )
        table["origin"] = pd.Index([extended(x, before=1)[0] for x in indexes]).repeat(
            study.horizon
        )
    status = output.write_table(table, partial(workbook, analysis), arguments.output) or status
    if arguments.save:
        save(minimised(study).with_usual(origins=origins), arguments.save)
    return status


def _one(forecast: SeriesForecast, arguments: Namespace) -> int:
    tell([*forecast.data.reading.notes, *forecast.notes])
    if arguments.model == "sarima":
        rows = transform_rows(forecast.study) + model_rows(forecast.study)
        tell(f"{name}: {value}. {why}" for name, value, why in rows)
    if saved := forecast.saved:
        tell([f"{saved.sentence} Add --fresh for a new one."])
    if arguments.origins != 0:
        tell([compare(forecast, with_models=False).verdict.sentence])
    return 0
