"""`sharedtask worker` runs the workers alone."""

from sharedtask.server.command import ServerCommand


class Command(ServerCommand):
    help = "Run the workers alone: they score runs, publish results and send mail."
    runs_web = False
