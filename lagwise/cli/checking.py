"""`lagwise check`: the latest values against the forecast from before them."""

import argparse

from lagwise.cli import many, output
from lagwise.cli.arguments import analysis_of
from lagwise.cli.reading import source_at, tell
from lagwise.evaluation.surprises import conclusion
from lagwise.panel.checking import checked_table
from lagwise.reporting.sheets import book_of
from lagwise.workspace.table.study import TableStudy

UNUSUAL = 3  # the exit status


def run(arguments: argparse.Namespace) -> int:
    output.check_paths(arguments)
    study = TableStudy(analysis_of(source_at(arguments.file), arguments))
    if study.series:
        tell(study.series.data.reading.notes)
        table = study.series.check(arguments.last)
    else:
        tell(study.collection.panel.notes)
        with many.workers(arguments) as executor:
            table = checked_table(study.batch, arguments.last, study.point, executor)
    named = table.loc[table["unusual"], [*table.columns[: len(study.top)], "reason"]]
    lines = (": ".join(row) for row in named.drop_duplicates().to_numpy()[: many.MOST_NAMED])
    tell([conclusion(table), *lines])
    sheets, frequency = {"Check": table}, study.collection.frequency
    status = output.write_table(table, lambda: book_of(sheets, frequency), arguments.output)
    return status or UNUSUAL * bool(len(named))
