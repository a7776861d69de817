"""Readers that turn sources into documents."""
