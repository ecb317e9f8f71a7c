"""The participants' pages: the overview, tasks, runs and results."""
