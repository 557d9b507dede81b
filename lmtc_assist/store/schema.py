"""The schema, as the sum of the migrations."""

from importlib import import_module
from pkgutil import iter_modules

from sqlite_utils import Migrations

from lmtc_assist.store import migrations as steps

MIGRATIONS = tuple(sorted(module.name for module in iter_modules(steps.__path__)))
"""Every step that this version knows. A database with any other is from a newer version."""

migrations = Migrations("lmtc-assist")
for name in MIGRATIONS:
    migrations(name=name)(import_module(f"{steps.__name__}.{name}").migrate)
