"""What a metric is, and the portable ones. docs/extending.md shows how to add one."""

from .base import Metric, Score
from .tools import MetricOptions, Tools

__all__ = ["Metric", "MetricOptions", "Score", "Tools"]
