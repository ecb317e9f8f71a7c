"""The definition file: a challenge's whole set-up as TOML."""
