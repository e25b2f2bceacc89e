"""Frames in, points out. Only `render` and `clips` work without the video extra."""
