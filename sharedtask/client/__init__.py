"""A participant's commands, `submit` and `download`. They talk to a site's API and never load Django."""
