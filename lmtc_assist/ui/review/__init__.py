"""The Review page: a browser component, and the HTTP routes that it calls."""
