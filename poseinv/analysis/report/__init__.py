"""One offline HTML page about an analysis."""

from .page import make_report
