"""From a video file to frames, with their times, and from a frame to a picture."""
