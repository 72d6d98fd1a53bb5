"""The analysis of lqcd's results. All errors and fits come from pyerrors."""

from .loading import StoredCorrelator, load_correlators, load_hadron, load_links, load_propagator
from .messages import AnalysisError

__all__ = [
    "AnalysisError",
    "StoredCorrelator",
    "load_correlators",
    "load_hadron",
    "load_links",
    "load_propagator",
]
