"""Where `app.py`, `pages/`, `assets/` and the recipes are, in a checkout or in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
BASE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
ASSETS = BASE / "assets"
RECIPES = BASE / "training" / "recipes"
