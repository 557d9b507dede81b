"""How suggestions fare, and the audit of finished documents."""
