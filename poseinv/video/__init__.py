"""Frames in and out, and points from frames. Only files and the detector need the video extra."""
