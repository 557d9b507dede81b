"""Add, remove or replace a label over many documents."""
