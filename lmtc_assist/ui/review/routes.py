"""The desk's plain HTTP routes."""

from lmtc_assist.ui.review import lookup

ROUTES = [lookup.ROUTE]
