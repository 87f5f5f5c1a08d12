import json
import os
import stat
from pathlib import Path

import pytest
from components.store import Store

from components import store as stores
from lagwise.core.transform import Transform
from lagwise.errors import LagwiseError, SavedFileError
from lagwise.io import ReadChoices, Source
from lagwise.regressors import Calendar, Driver, Effects, FutureValue, Season, Shock
from lagwise.sarima.spec import Model, Orders, Preprocessing
from lagwise.workspace.choices import Analysis, PastForecast, Question, Ranges, Revision, Update
from lagwise.workspace.saving import from_json, to_json
from lagwise.workspace.store import AnalysisStore
from lagwise.workspace.study import Study

VERSION_1 = Path(__file__).with_name("version-1.lagwise.json")
ROWS = [
    f"{2015 + i // 12}-{i % 12 + 1:02};Köln;{100 + i + i * 37 % 11},5;{i * 7 % 5}\r\n"
    for i in range(72)
]
EVERYTHING = Analysis(
    Source("Umsätze.csv", "".join(["Monat;Ort;Umsatz;Preis\r\n", *ROWS]).encode("cp1252")),
    ReadChoices(time=1, value="Umsatz", where=(("Ort", "Köln"),), decimal=",", encoding="cp1252"),
    start="2015-03-01",
    end="2020-12-01",
    holdout=6,
    period=12,
    effects=Effects(
        (Driver("Preis", 1),),
        Calendar("DE", easter=True),
        (Shock("ignore", "2017-03-01", "2017-04-01", "Umbau"), Shock("shift", "2018-06-01")),
        (Season(30.5, 1),),
        (FutureValue(0, "Preis", "2021-01-01", 2.0), FutureValue(1, "Preis", "2021-01-01", 4.5)),
    ),
    own_seasons=True,
    rejected_shocks=("2016-02-01",),
    decomposition="additive",
    transform=Transform(0.5, 1.0),
    d=1,
    D=0,
    lags=18,
    ranges=Ranges((0, 1), (1, 2), (0, 1), (0, 0), stepwise=True),
    across_preprocessing=True,
    orders=Orders(1, 1, 1, 0, True),
    pins=(Model(Preprocessing(Transform(0.0), 1, 1, 12), Orders(0, 1, 0, 1)),),
    horizon=2,
    recommended=True,
    textbook_bands=True,
    question=Question("quarter", True, "2021-01-01", "2021-02-01", 180.0),
    update=Update(
        "alt.csv",
        (PastForecast("2020-12-01", 175.0, 170.0, 180.0, 165.0, float("inf")),),
        (Revision("2019-01-01", 150.5, None),),
    ),
)
KEY, OTHER_KEY = "a" * 32, "b" * 32


def test_a_version_1_file_opens_whole():
    analysis = from_json(VERSION_1.read_bytes())

    assert analysis == EVERYTHING
    assert Study(analysis).forecast().shape == (2, 10)


def test_every_choice_survives_saving():
    assert from_json(to_json(EVERYTHING)) == EVERYTHING


def edited(change):
    file = json.loads(VERSION_1.read_bytes())
    change(file)
    return json.dumps(file).encode()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: VERSION_1.read_bytes()[:900], "not complete JSON"),
        (lambda: b"[" * 100_000, "not complete JSON"),
        (lambda: b'{"a": 1}', "not a saved analysis"),
        (lambda: edited(lambda file: file.update(version=99)), "newer lagwise"),
        (lambda: edited(lambda file: file["analysis"].update(d="x")), "analysis.d"),
        (lambda: edited(lambda file: file["analysis"].update(horizon=-1)), "horizon is -1"),
        (lambda: edited(lambda file: file["analysis"].update(horzion=3)), "horzion"),
        (
            lambda: edited(lambda file: file["analysis"]["source"].update(content="AAAA")),
            "checksum",
        ),
    ],
)
def test_a_damaged_or_newer_file_is_explained(content, words):
    with pytest.raises(SavedFileError, match=words):
        from_json(content())


@pytest.fixture
def store(tmp_path):
    return Store(AnalysisStore(tmp_path / "kept"))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_kept_analyses_are_for_this_user_alone(store):
    store.get(KEY).choose(holdout=5)

    (path,) = store.analysis_store.folder.iterdir()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]


def test_a_failed_write_leaves_the_last_copy_and_is_reported(store, monkeypatch):
    tab = store.get(KEY)
    tab.choose(holdout=5)

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    tab.choose(holdout=6)

    assert "No space left" in tab.unsaved
    assert (tab.analysis.holdout, store.analysis_store.open(tab.name).holdout) == (6, 5)
    assert len(list(store.analysis_store.folder.iterdir())) == 1


def test_a_tab_pushed_out_of_memory_comes_back(store, monkeypatch):
    monkeypatch.setattr(stores, "MOST_TABS", 1)
    before = store.get(KEY)
    before.open(EVERYTHING)

    store.get(OTHER_KEY)

    assert store.get(KEY) is not before
    assert store.get(KEY).analysis == EVERYTHING


def test_two_tabs_on_one_kept_analysis_never_overwrite_each_other(store):
    first, second = store.get(KEY), store.get(OTHER_KEY)
    first.choose(holdout=5)

    second.reopen(first.name)
    assert store.analysis_store.names() == [second.name]
    second.choose(holdout=9)
    first.choose(holdout=6)

    assert [store.analysis_store.open(tab.name).holdout for tab in (first, second)] == [6, 9]


def test_a_refused_change_leaves_no_trace_and_undo_crosses_uploads(store):
    tab = store.get(KEY)
    tab.choose(holdout=5)
    with pytest.raises(LagwiseError):
        tab.choose(transform=Transform(0.0, -1000))
    tab.open(EVERYTHING)

    tab.move(-1)

    assert (tab.analysis.holdout, tab.analysis.transform) == (5, None)
    assert len(store.analysis_store.names()) == 2


def test_a_key_cannot_be_a_path(store):
    with pytest.raises(ValueError, match="tab key"):
        store.get("../" + KEY)
