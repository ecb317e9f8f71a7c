"""The API's routes for the overview, tasks, runs and results."""
