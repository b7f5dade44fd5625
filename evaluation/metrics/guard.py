"""Calling a plug-in's metric so that its mistakes spoil no other metric, and no table."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

import cloudpickle

from ...core.cache import fingerprint
from ...core.errors import IvekitError
from ...core.layouts import Entry
from ...core.plugins import blaming, is_shipped
from ...core.records import Case
from ..frames.probes import Pair, Probe, Readings, Sampling, metric_error
from .base import Metric, Score
from .tools import Tools

_ROUNDING = 1e-6


class PluginFailed(IvekitError):
    """A plug-in's metric raised on one case, or gave something that can't be used."""


def create_metric(metric_class: type[Metric], tools: Tools) -> Metric:
    """A plug-in that could score no case stops the command here, before any work."""
    with blaming(metric_class, "can't be set up"):
        metric = metric_class(tools)
    if is_shipped(metric_class):
        return metric
    with blaming(metric_class, "can't say what decides its scores"):
        fingerprint(metric.settings(), metric.models())
    with blaming(metric_class, "can't be sent to workers; load networks in a cached function, not on `self`"):
        cloudpickle.dumps(metric)
    return metric


def skip_reason(metric: Metric, entry: Entry) -> str | None:
    with _failing_the_case(type(metric)):
        reason = metric.skips(entry)
    if reason and not isinstance(reason, str):
        raise PluginFailed("its `skips` must return the reason as text, or None")
    return reason


def probes_of(metric: Metric, case: Case) -> tuple[Probe[Any], ...]:
    with _failing_the_case(type(metric)):
        probes = metric.probes(case)
        if not (isinstance(probes, tuple | list) and all(isinstance(probe, Probe) for probe in probes)):
            raise PluginFailed("its `probes` must return a tuple, such as (Watch(MyMeter),)")
        return tuple(probes)


def failure_text(metric: Metric, error: IvekitError) -> str:
    """What a row says of an error. It names a plug-in, since the list of failures shows no metric."""
    return str(error) if is_shipped(type(metric)) else f"the metric {metric.name} failed: {error}"


def score_case(metric: Metric, case: Case, pair: Pair) -> Score:
    """Raises `PluginFailed` for a plug-in's result that is no number within its range."""
    if is_shipped(type(metric)):
        return metric.score(case, pair)
    private = Pair(_with_own_frames(pair.edit), _with_own_frames(pair.source), pair.masks, pair.findings)
    with _failing_the_case(type(metric)):
        score = metric.score(case.model_copy(deep=True), private)
    if not (isinstance(score, Score) and isinstance(score.value, Real)):
        raise PluginFailed(f"it must return Score(number), and returned {score!r:.80}")
    value = float(score.value)
    least, most = metric.spec().bounds
    slack = _ROUNDING * (most - least)
    if math.isfinite(value) and not least - slack <= value <= most + slack:
        raise PluginFailed(f"it gave {value:g}, outside its range from {least:g} to {most:g}")
    return Score(value, None if score.detail is None else str(score.detail))


@contextmanager
def _failing_the_case(metric_class: type[Metric]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if is_shipped(metric_class) or isinstance(error, IvekitError):
            raise
        raise PluginFailed(str(metric_error(error, shipped=False))) from error


def _with_own_frames(video: Readings) -> Readings:
    """Metrics that sample alike share one list of frames, which a plug-in might change."""
    readings = dict(video.readings)
    for probe, frames in video.readings.items():
        if isinstance(probe, Sampling) and isinstance(frames, list):
            readings[probe] = [frame.copy() for frame in frames]
    return Readings(video.shape, readings)
