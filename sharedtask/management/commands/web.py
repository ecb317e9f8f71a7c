from sharedtask.server.command import ServerCommand


class Command(ServerCommand):
    help = "Run the web server alone. Runs are scored and mail is sent only while `sharedtask worker` runs too."
    workers = False
