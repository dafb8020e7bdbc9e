"""All SQL, its migrations and the media folder."""
