"""The project's SQLite database: schema, migrations and every query."""
