"""A page is a fixed frame of regions, each of which is a function of the analysis."""

import hashlib
import logging
import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, NamedTuple

from dash import html
from plotly.io.json import to_json_plotly

from components.frame.cards import alert
from components.server.visitors import Visitor
from components.tab import Screen, Tab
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


class Turn(IntEnum):
    FIRST = 0  # needs no statistics
    USUAL = 1
    SOON = 2  # further down the page, so that the top does not wait for it
    SLOW = 3


@dataclass(frozen=True)
class Region:
    name: str
    build: Build
    waiting: str | None  # shown until it is first ready; later the last content stays, dimmed
    turn: Turn
    is_shown: Callable[[Screen], bool]  # otherwise it is empty, and costs nothing
    draft: Build | None = None  # a quicker version, drawn before all other regions

    def slot(self, css: str = "") -> html.Div:
        marks: dict[str, Any] = {"data-region": self.name}
        return html.Div(id={"region": self.name}, className=f"region {css}", **marks)


@dataclass
class Regions:
    """Those of one page, in the order in which they are drawn."""

    prefix: str
    members: list[Region] = field(default_factory=list)
    is_shown: Callable[[Screen], bool] = lambda screen: True

    def add(
        self, waiting: str | None = None, turn: Turn = Turn.USUAL, draft: Build | None = None
    ) -> Callable[[Build], Region]:
        def register(build: Build) -> Region:
            name = f"{self.prefix}-{build.__name__}"
            region = Region(name, build, waiting, turn, self.is_shown, draft)
            self.members.append(region)
            return region

        return register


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
        self.path, self.regions, self._problem = view.path, regions, view.tab.problem
        self.name = view.tab.name
        self.live_view: View | None = None  # to draw again from, if the content is still changing
        self.abandoned = False
        self.quick_done, self.done = threading.Event(), threading.Event()
        self._news = threading.Event()
        self._built: dict[str, Content] = {}
        self._failed: dict[str, str] = {}
        threading.Thread(target=self._run, args=[view, visitor], daemon=True).start()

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
        built, failed, told = dict(self._built), dict(self._failed), set()
        for region in sorted(self.regions, key=lambda region: not region.waiting):
            if message := failed.get(region.name):
                built[region.name] = self._content(
                    region, [] if message in told else alert(message)
                )
                told.add(message)
        return built

    def _run(self, view: View, visitor: Visitor) -> None:
        drafts = [replace(x, build=x.draft, turn=Turn.FIRST) for x in self.regions if x.draft]
        queue = drafts + self.regions
        for turns, lane in (
            ((Turn.FIRST, Turn.USUAL), visitor.clicks),
            ((Turn.SOON,), visitor.clicks),
            ((Turn.SLOW,), visitor.background),
        ):
            regions = [region for turn in turns for region in queue if region.turn == turn]
            with lane.turn() if regions and not self.abandoned else nullcontext():
                for region in regions:
                    if not self.abandoned:
                        self._build(region, view)
                        self._news.set()
            self.quick_done.set()
        self.done.set()
        self._news.set()

    def _build(self, region: Region, view: View) -> None:
        try:
            built = region.build(view)
            if isinstance(built, Live):
                self.live_view, built = view, built.content
            self._built[region.name] = self._content(region, built)
        except LagwiseError as error:
            self._failed[region.name] = str(error)
        except Exception:
            logging.exception("Drawing %s failed", region.name)
            self._failed[region.name] = UNEXPECTED

    def _content(self, region: Region, built: Any) -> Content:
        children = built if isinstance(built, list) else [built]
        if self._problem and self._problem[0] == region.name:
            children = [*children, alert(self._problem[1], refusal=True)]
        return Content.of(children)
