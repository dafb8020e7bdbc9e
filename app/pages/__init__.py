"""The page, and a file for each of its panels."""
