"""What each kind of taxonomy adds to a plain hierarchy: spellings, terms, checks and actions."""

from lmtc_assist.systems.base import CodeSystem
from lmtc_assist.systems.findings import Finding, Note
from lmtc_assist.systems.registry import SYSTEMS, system_of
from lmtc_assist.systems.resolver import Resolver

__all__ = ["SYSTEMS", "CodeSystem", "Finding", "Note", "Resolver", "system_of"]
