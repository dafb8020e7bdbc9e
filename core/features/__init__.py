"""What the model is told about each keyframe: a file a stream."""
