"""A page is a fixed frame of regions, each of which is a function of the analysis."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from threading import Event, Thread
from typing import Any, NamedTuple

from dash import html
from plotly.io.json import to_json_plotly

from components.frame.cards import alert, data
from components.screen import Screen
from components.server.visitors import Visitor
from components.tab import Tab
from lagwise.core.memo import once
from lagwise.errors import LagwiseError
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps.study import Study

UNEXPECTED = (
    "Something went wrong in lagwise here; the terminal has the details. "
    "Your analysis is safe, and Undo steps back."
)


@dataclass(frozen=True)
class View:
    """What a region is drawn from. It takes the part that it needs."""

    analysis: Analysis
    screen: Screen
    tab: Tab
    path: str

    @once
    def forecast(self) -> SeriesForecast:
        return SeriesForecast(self.analysis)

    @property
    def study(self) -> Study:
        return self.forecast.study


class Live(NamedTuple):
    """Content that will change without a click, so that the browser should ask again."""

    content: Any


Build = Callable[[View], Any]


# When a region is drawn: one that needs no statistics first, and one further down the page soon
# after the usual ones, so that the top does not wait for it.
FIRST, USUAL, SOON, SLOW = range(4)


@dataclass
class Region:
    name: str
    build: Build
    turn: int
    waiting: str  # shown until it is first ready; later the last content stays, dimmed
    draft: Build | None  # a quicker version, drawn before all other regions
    under: str = ""  # the tab of its page, unless it is always shown


_REGIONS: dict[str, Region] = {}


def region(
    turn: int = USUAL, waiting: str = "", css: str = "", draft: Build | None = None
) -> Callable[[Build], html.Div]:
    """Makes the function a region, and gives the slot by which a page places it."""

    def register(build: Build) -> html.Div:
        name = f"{build.__module__.rpartition('.')[2]}-{build.__name__}"
        _REGIONS[name] = Region(name, build, turn, waiting, draft)
        return html.Div(id={"region": name}, className=f"region {css}", **data(region=name))

    return register


def regions_in(*content: Any) -> list[Region]:
    """Those whose slots are there."""
    return [_REGIONS[id["region"]] for id in html.Div(list(content)) if isinstance(id, dict)]


def under(tab: str, *content: Any) -> tuple[Any, ...]:
    """The regions among the content are drawn only while that tab is open."""
    for each in regions_in(*content):
        each.under = tab
    return content


class Content(NamedTuple):
    """A region's components as JSON text, and a digest by which the browser knows them."""

    digest: str
    text: str

    @classmethod
    def of(cls, children: list[Any]) -> "Content":
        text = to_json_plotly(children)
        return cls(hashlib.sha1(text.encode()).hexdigest(), text)


class Drawing:
    """Builds regions in a thread, so that a slow one holds up neither the others nor a click."""

    def __init__(self, regions: list[Region], view: View, visitor: Visitor) -> None:
        self.regions = regions
        self.view = view
        self._problem = view.tab.problem
        self.place = (view.path, view.tab.name)
        self.is_live = self.abandoned = False  # a live one's content is still changing
        self.quick_done = Event()
        self.done = Event()
        self._news = Event()
        self._built: dict[str, Content] = {}
        self._failed: dict[str, str] = {}
        Thread(target=self._run, args=[visitor], daemon=True).start()

    def abandon(self) -> None:
        self.abandoned = True
        self._news.set()

    def wait_for_news(self, seconds: float) -> None:
        """Until another region is ready, and a little longer for those that follow at once."""
        if not self.done.is_set() and self._news.wait(seconds):
            self.done.wait(0.15)
            self._news.clear()

    def so_far(self) -> dict[str, Content]:
        """A cause that stops several regions is told once, among the results if it can be."""
        built = dict(self._built)
        failed = dict(self._failed)
        told = set()
        for region in sorted(self.regions, key=lambda region: not region.waiting):
            if message := failed.get(region.name):
                built[region.name] = self._content(
                    region, [] if message in told else alert(message)
                )
                told.add(message)
        return built

    def _run(self, visitor: Visitor) -> None:
        drafts = [replace(x, build=x.draft, turn=FIRST) for x in self.regions if x.draft]
        queue = sorted(drafts + self.regions, key=lambda region: region.turn)
        for turns, lane in (
            ((FIRST, USUAL), visitor.clicks),
            ((SOON,), visitor.clicks),
            ((SLOW,), visitor.background),
        ):
            regions = [region for region in queue if region.turn in turns]
            with lane.turn() if regions and not self.abandoned else nullcontext():
                for region in regions:
                    if not self.abandoned:
                        self._build(region)
                        self._news.set()
            self.quick_done.set()
        self.done.set()
        self._news.set()

    def _build(self, region: Region) -> None:
        try:
            built = region.build(self.view)
            if isinstance(built, Live):
                self.is_live = True
                built = built.content
            self._built[region.name] = self._content(region, built)
        except LagwiseError as error:
            self._failed[region.name] = str(error)
        except Exception:
            logging.exception("Drawing %s failed", region.name)
            self._failed[region.name] = UNEXPECTED

    def _content(self, region: Region, built: Any) -> Content:
        children = list(built) if isinstance(built, list | Iterator) else [built]
        if self._problem and self._problem[0] == region.name:
            children.append(alert(self._problem[1], refusal=True))
        return Content.of(children)
