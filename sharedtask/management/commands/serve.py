"""`sharedtask serve` runs the web server and the workers."""

from sharedtask.server.command import ServerCommand


class Command(ServerCommand):
    help = "Run the web server and the workers, and restart whatever dies or hangs."
