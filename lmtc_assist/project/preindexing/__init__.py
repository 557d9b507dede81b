"""Labels that a model assigns without a curator: forecasts, runs and their undoing."""
