"""The site: settings, root URLs, the command line, the server and the demo."""
