"""People, timelines, teams, agreements, data, releases, resources, mail and the audit log."""
