"""Captions files and folders of videos, as people have them."""
