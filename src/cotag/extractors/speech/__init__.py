"""What is said in a recording: voice detection, then Whisper."""
