"""A package, so that its tests can share a browser and an app: see conftest.py."""
