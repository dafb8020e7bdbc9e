"""Reading video files: frames with true times, the difference curve, and a copy that browsers play."""
