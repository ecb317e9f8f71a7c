"""Writes a challenge's public pages as static files, by visiting them as someone who is not signed in."""
