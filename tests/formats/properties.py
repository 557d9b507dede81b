from hypothesis import HealthCheck, Phase, settings

SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],  # Shrinking a failure takes minutes.
    suppress_health_check=list(HealthCheck),
)
