"""Who may use the app, and from where."""
