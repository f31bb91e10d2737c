"""The web app and its JSON API: parse, call, show."""
