"""Traces and records as figures or HTML. No database, no model."""
