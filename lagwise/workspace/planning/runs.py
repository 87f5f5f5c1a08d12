"""A table's forecasts under one plan: the work on them, and what is done of it."""

from collections.abc import Callable, Generator, Hashable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace

from lagwise.core.memo import Memo, once
from lagwise.core.series import future_index
from lagwise.panel.batch import Batch, Work, outcomes
from lagwise.panel.hierarchy import Key
from lagwise.panel.result import StatisticalForecast, assemble
from lagwise.panel.task import WORSE, SeriesResult
from lagwise.planning.plans import DriverPlan, digest_of, under_plan
from lagwise.planning.stored import StoredRun
from lagwise.workspace.background.held import HeldMemo
from lagwise.workspace.choices import MAX_PLANS, Analysis

Job = tuple[Key, Analysis | None]  # a series or total, and the user's own choices on it


class Progress:
    """What all studies with the same settings share of one plan."""

    def __init__(
        self, base: Batch, plan: DriverPlan | None, tested: dict[Job, SeriesResult]
    ) -> None:
        self._base, self._plan, self._tested = base, plan, tested
        self.done: dict[Job, SeriesResult] = {}
        self.records = Memo(2)

    @once
    def batch(self) -> Batch:
        """A backtest does not depend on the plan, so only the first one pays for it."""
        base, settings = self._base, self._base.settings
        if all((key, None) in self._tested for key in base.nodes):
            settings = replace(settings, origins=0)
        if self._plan:
            return Batch(under_plan(base.collection, self._plan, settings.horizon), settings)
        return base if settings == base.settings else Batch(base.collection, settings)

    def finish(self, job: Job, result: SeriesResult) -> None:
        if self.batch.settings.origins:
            self._tested[job] = result
        elif (tested := self._tested.get(job)) and not result.failure:
            worse = {label: why for label, why in tested.concerns.items() if label == WORSE}
            result = replace(result, score=tested.score, concerns=result.concerns | worse)
        self.done[job] = result


class Shared:
    """What all studies with the same settings share."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self._plans = batch, HeldMemo(MAX_PLANS + 2)
        self._tested: dict[Job, SeriesResult] = {}

    def progress(self, plan: DriverPlan | None) -> Progress:
        return self._plans.get(digest_of(plan), lambda: Progress(self.batch, plan, self._tested))


class PlanRun:
    def __init__(
        self,
        shared: Shared,
        plan: DriverPlan | None,
        own: Mapping[Key, Analysis],
        stored: StoredRun | None,
    ) -> None:
        self.plan, self._own, self._stored = plan, own, stored
        self._progress, self._nodes = shared.progress(plan), shared.batch.nodes
        self.work_key: Hashable = (self._progress, tuple(own.items()))

    @property
    def batch(self) -> Batch:
        return self._progress.batch

    @once
    def jobs(self) -> list[Job]:
        return [*((key, None) for key in self._nodes), *self._own.items()]

    @property
    def _undone(self) -> list[Job]:
        return [job for job in self.jobs if job not in self._progress.done]

    @property
    def pending(self) -> list[Job]:
        return [] if self._stored else self._undone

    @property
    def saved(self) -> StoredRun | None:
        """The stored forecast, if it is shown in place of one that this process has made."""
        return self._stored if self._stored and self._undone else None

    @property
    def so_far(self) -> StatisticalForecast:
        """Not yet reconciled."""
        done = dict(self._progress.done)
        return StatisticalForecast(self.batch, {x[0]: done[x] for x in self.jobs if x in done})

    def run(
        self, work: Callable[[Job], Work], executor: Executor, window: int | None
    ) -> Generator[Key, None, None]:
        with closing(outcomes(self.pending, work, executor, window)) as found:
            for job, outcome in found:
                self._progress.finish(job, outcome)
                yield job[0]

    @property
    def record(self) -> StoredRun:
        """Nothing may be pending. A forecast is shown from its record, saved or not."""

        def recorded() -> StoredRun:
            done = self._progress.done
            base = {key: done[key, None] for key in self._nodes}
            own = {key: done[key, each] for key, each in self._own.items()}
            return StoredRun.of(assemble(self.batch, base, own).results, digest_of(self.plan))

        return self._stored or self._progress.records.get(self.work_key, recorded)

    @property
    def statistical(self) -> StatisticalForecast:
        record, batch = self.record, self.batch
        collection, horizon = batch.collection, batch.settings.horizon

        def restored() -> StatisticalForecast:
            results = {}
            for each in record.series:
                has_own_end = not batch.is_aligned and each.key in collection.spans
                known = collection.series(each.key).index if has_own_end else None
                index = batch.future if known is None else future_index(known, horizon)
                results[each.key] = each.result(index)
            return StatisticalForecast(batch, results)

        return self._progress.records.get(record, restored)
