"""`sharedtask web` runs the web server alone."""

from sharedtask.server.command import ServerCommand


class Command(ServerCommand):
    help = "Run the web server alone. Runs are scored and mail is sent only while `sharedtask worker` runs too."
    runs_workers = False
