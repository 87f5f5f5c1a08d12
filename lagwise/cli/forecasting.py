"""`lagwise forecast`: results to stdout or a file, everything else to stderr."""

import argparse
from dataclasses import replace
from functools import partial

import pandas as pd

from lagwise.cli import many, output
from lagwise.cli.arguments import analysis_of, with_side_files
from lagwise.cli.reading import source_at, tell
from lagwise.core.frequency import steps_in
from lagwise.core.times import extended
from lagwise.core.wording import listed
from lagwise.forecasters.pretrained import DEFAULT_WEIGHTS
from lagwise.reporting.report import report
from lagwise.reporting.settings import model_rows, transform_rows
from lagwise.reporting.tables import forecast_table
from lagwise.reporting.workbook import workbook
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.roles import planned_reach
from lagwise.workspace.data.tables import collection_of
from lagwise.workspace.series.comparison import compare
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.files import write_whole
from lagwise.workspace.storage.saving import save
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.table.study import TableStudy


def run(arguments: argparse.Namespace) -> int:
    """A saved analysis as it was saved; a data file as "Forecast it for me" would do it."""
    output.check_paths(arguments)
    with output.locked(arguments.save):
        analysis = analysis_of(source_at(arguments.file), arguments)
        return forecast(analysis.choosing(stored=None) if arguments.fresh else analysis, arguments)


def forecast(analysis: Analysis, arguments: argparse.Namespace) -> int:
    """The saved file is written last, so that a run that fails leaves it as it was."""
    horizon = steps_in(arguments.horizon, collection_of(analysis.data).frequency)
    given = {"horizon": horizon, "point": arguments.point}
    analysis = analysis.choosing(**{name: x for name, x in given.items() if x is not None})
    if weights := arguments.pretrained:
        analysis = analysis.with_pretrained(DEFAULT_WEIGHTS if weights is True else weights)
    usual = analysis.usual
    if arguments.origins is not None:
        analysis = analysis.with_usual(replace(usual, origins=arguments.origins))
    study = TableStudy(analysis := with_side_files(analysis, arguments))
    tell(_unused_drivers(study))
    status = _one(study.series, arguments) if study.series else many.run(study, arguments)
    if arguments.report and (study.series or arguments.report.suffix.lower() in output.PAGES):
        write_whole(arguments.report, report(analysis).encode())
    table = forecast_table(study.series) if study.series else study.forecast()
    if arguments.with_origin:
        indexes = (
            [study.series.index] if study.series else map(study.result.index_of, study.result.nodes)
        )
        origins = [extended(index, before=1)[0] for index in indexes]
        table["origin"] = pd.Index(origins).repeat(study.horizon)
    status = output.write_table(table, partial(workbook, analysis), arguments.output) or status
    if arguments.save:
        sent = minimised(study)
        save(sent.with_usual(replace(sent.usual, origins=usual.origins)), arguments.save)
    return status


def _unused_drivers(study: TableStudy) -> list[str]:
    used = {*study.drivers, study.roles.budget, study.analysis.data.available}
    collection = study.collection
    if not (
        unused := list(planned_reach(collection, (x for x in collection.drivers if x not in used)))
    ):
        return []
    return [
        f"The file has future values of {listed(unused)}, which this forecast does not use. "
        f'To use them, add --driver "{unused[0]}".'
    ]


def _one(forecast: SeriesForecast, arguments: argparse.Namespace) -> int:
    tell([*forecast.data.reading.notes, *forecast.notes])
    if arguments.model == "sarima":
        study = forecast.study
        tell(
            [
                f"{name}: {value}. {why}"
                for name, value, why in (*transform_rows(study), *model_rows(study))
            ]
        )
    if saved := forecast.saved():
        tell([f"{saved.sentence} Add --fresh for a new one."])
    if arguments.origins != 0:
        tell([compare(forecast, with_models=False).verdict.sentence])
    return 0
