"""One HTML file that says what a month costs, who spends it, and what would save the most."""

from lakebill.report.building import Report, build
from lakebill.report.page import report_document, write_page

__all__ = ["Report", "build", "report_document", "write_page"]
