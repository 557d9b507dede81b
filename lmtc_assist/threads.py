"""How the numeric libraries' threads share a small machine."""

import os


def sleep_when_idle() -> None:
    """Call before torch or LightGBM loads.

    OpenMP's threads spin while they wait for each other. On two cores, with a browser or another
    process at work, that makes training and ranking many times slower.
    """
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
