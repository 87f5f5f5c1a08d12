"""Tables as the app holds them."""

from concurrent.futures import ThreadPoolExecutor

from lagwise.io import ReadChoices, Source
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.saving import from_json, to_json
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.table import opening
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.updates.updating import updated
from tests.panel.tables import as_file

AYR, BATH, NORTH, TOTAL = ("North", "Ayr"), ("South", "Bath"), ("North", "(all)"), ("(all)",) * 2
JANUARY, FEBRUARY, MARCH = "2004-01-01", "2004-02-01", "2004-03-01"


def opened(table, **choices):
    choices = choices or {"value": "sales", "where": {"store": "Ayr"}}
    source = table if isinstance(table, Source) else as_file(table)
    analysis = Analysis.of(source, ReadChoices(**choices), horizon=3)
    return opening.as_table(analysis, SeriesForecast(analysis).data.reading)


def done(analysis):
    study = TableStudy(analysis)
    with ThreadPoolExecutor(1) as executor:
        list(study.run(executor))
    return study


def overriding(analysis, *overrides):
    return done(analysis.choosing(overrides=overrides))


def sent(study):
    return from_json(to_json(minimised(study)))


def merged(study, newer, name="next.csv"):
    source = newer if isinstance(newer, Source) else as_file(newer, name)
    return updated(study.analysis, source, study.analysis.data.reading)
