"""Taxonomy: the map, the graph, the TATs, and changes."""

from lmtc_assist.ui import session
from lmtc_assist.ui.taxonomy.browser import load_libraries
from lmtc_assist.ui.taxonomy.views import views

project = session.enter_project()
views(project)
load_libraries()
