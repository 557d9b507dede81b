"""The trained models. Importing this package, or `base`, does not load torch."""
