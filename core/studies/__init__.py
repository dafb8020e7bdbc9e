"""Rating studies: which captions are shown, and what the ratings say."""
