"""Tables as the app holds them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from lagwise.io import ReadChoices, Source
from lagwise.workspace.choices import Analysis
from lagwise.workspace.planning import focus
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.storage.saving import from_json, to_json
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.storage.updating import updated
from lagwise.workspace.study import Study
from tests.panel.tables import as_file

AYR, BATH, NORTH, TOTAL = ("North", "Ayr"), ("South", "Bath"), ("North", "(all)"), ("(all)",) * 2
JANUARY, FEBRUARY, MARCH = "2004-01-01", "2004-02-01", "2004-03-01"


def opened(table, **choices):
    choices = choices or {"value": "sales", "where": {"store": "Ayr"}}
    source = table if isinstance(table, Source) else as_file(table)
    analysis = Analysis(source, ReadChoices(**choices), horizon=3)
    return focus.as_table(analysis, Study(analysis).data.reading)


def done(analysis):
    study = TableStudy(analysis)
    with ThreadPoolExecutor(1) as executor:
        list(study.run(executor))
    return study


def overriding(analysis, *overrides):
    return done(replace(analysis, overrides=overrides))


def sent(study):
    return from_json(to_json(minimised(study)))


def merged(study, newer, name="next.csv"):
    source = newer if isinstance(newer, Source) else as_file(newer, name)
    return updated(study.analysis, source, study.analysis.reading)
