"""The definition file: a challenge's whole set-up as TOML.

`schema` declares its keys, `reading` parses a file, and `references` checks the names in it. `load` makes the database
match it, `dump` writes it from the database, and `create` starts a new challenge from one.
"""
