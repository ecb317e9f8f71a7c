"""The site: settings, root URLs, the command line, the server, backup, the participant's client and the demo."""
