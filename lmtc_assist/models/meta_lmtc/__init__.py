"""Meta-LMTC (Wang et al. 2021). Importing this package, or `settings`, does not load torch."""
