"""`lagwise check`: the latest values against the forecast from before them."""

from argparse import Namespace

from lagwise.cli import many, output
from lagwise.cli.arguments import analysis_of
from lagwise.cli.reading import tell
from lagwise.evaluation.surprises import conclusion
from lagwise.panel.checking import checked_table
from lagwise.workspace.table.study import TableStudy

UNUSUAL = 3  # the exit status


def run(arguments: Namespace) -> int:
    output.check_paths(arguments)
    study = TableStudy(analysis_of(arguments))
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
    return output.write_sheet(table, study.analysis, arguments) or (UNUSUAL if len(named) else 0)
