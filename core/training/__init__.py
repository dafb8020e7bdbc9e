"""Training a captioner from a folder of videos and a captions file."""
