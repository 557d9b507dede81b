"""Concepts, the graph that they form, and its tasks."""

from lmtc_assist.taxonomy.concept import Concept
from lmtc_assist.taxonomy.graph import ROOT, Taxonomy
from lmtc_assist.taxonomy.tasks import Task, find_tasks

__all__ = ["ROOT", "Concept", "Task", "Taxonomy", "find_tasks"]
