"""What is written in a picture: signs, slates, captions and titles."""
