"""Training jobs, their schedule and the versions that they make."""
