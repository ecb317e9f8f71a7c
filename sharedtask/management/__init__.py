"""The commands that need a site. `sharedtask.cli` passes them to Django."""
