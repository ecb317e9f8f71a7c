"""A real site in real processes, for tests marked `processes` and for benchmarks.

    with Home(tmp_path, SCORER_SECONDS=5) as home:     # keywords are environment settings
        token = home.adduser("ada@example.org")
        home.run("load", path)
        server = home.serve()                          # .url, .pid, .log, .client(token), .stop()

The site's database is of the test run's kind: SQLite in the home, or a fresh one on the server of DATABASE_URL.
"""

import os
import re
import secrets
import signal
import socket
import sqlite3
import ssl
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil

ROOT = Path(__file__).parents[1]
# Only these are inherited, so that no test meets the mail server or the bucket of whoever runs it.
INHERITED = (
    "PATH",
    "HOME",
    "LANG",
    "LC_ALL",
    "TMPDIR",
    "PGHOST",
    "PGPORT",
    "PGUSER",
    "PGPASSWORD",
    "BACKGROUND_NICENESS",
)

# These servers speak plain HTTP, and httpx would spend 40 ms on loading certificates for each client.
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def wait_for(condition, what, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s in vain for {what}"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def is_scorer(process):
    with suppress(psutil.NoSuchProcess):
        return "submissions.scorer" in process.cmdline()
    return False


def children_of(process):
    """Its children, without the scorers, which come and go."""
    return [child for child in process.children() if not is_scorer(child)]


@contextmanager
def fresh_database(server_url, template="template1"):
    """The URL of a new database on that PostgreSQL server: an empty one, or a copy of `template`."""
    import psycopg

    name, parts = f"sharedtask_{secrets.token_hex(6)}", urlsplit(server_url)

    def url(database):
        return f"postgresql://{parts.netloc}/{database}" + (f"?{parts.query}" if parts.query else "")

    def execute(statement):
        with psycopg.connect(url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield url(name)
    finally:
        execute(f"DROP DATABASE {name} WITH (FORCE)")


class Home:
    """A site's home in `folder`. Leaving the block stops whatever was started. DATABASE_URL="" forces SQLite."""

    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.path = self.folder / "home"
        self.cleanup = ExitStack()
        self.env = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.env |= {"SHAREDTASK_HOME": str(self.path), "PYTHONPATH": str(ROOT), "AWS_EC2_METADATA_DISABLED": "true"}
        self.env |= {name: str(value) for name, value in settings.items()}
        if "DATABASE_URL" not in settings and os.environ.get("DATABASE_URL", "").startswith("postgres"):
            self.env["DATABASE_URL"] = self.cleanup.enter_context(fresh_database(os.environ["DATABASE_URL"]))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.cleanup.close()

    def command(self, *arguments):
        return [sys.executable, "-m", "sharedtask", *map(str, arguments)]

    def run(self, *arguments, check=True, **settings):
        """Run `sharedtask ARGUMENTS` to its end, and return the CompletedProcess."""
        env = self.env | {name: str(value) for name, value in settings.items()}
        done = subprocess.run(
            self.command(*arguments), env=env, cwd=self.folder, capture_output=True, text=True, timeout=300
        )
        assert not (check and done.returncode), f"{arguments} ended with {done.returncode}:\n{done.stderr}"
        return done

    def python(self, code):
        """Run code inside the migrated site, and return what it prints."""
        prelude = "from sharedtask.management.base import migrate; migrate()\n"
        return self.run("shell", "--no-imports", "-c", prelude + code).stdout

    def connect(self):
        """A plain connection to the site's database, in autocommit mode."""
        if not self.env.get("DATABASE_URL"):
            return closing(sqlite3.connect(self.path / "sharedtask.sqlite3", timeout=30, isolation_level=None))
        import psycopg

        return closing(psycopg.connect(self.env["DATABASE_URL"], autocommit=True))

    def sql(self, statement):
        with self.connect() as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def adduser(self, email, *options):
        """The new account's API token."""
        return self.run("adduser", email, *options).stdout.split()[-1]

    def serve(self, *options, command="serve", port=0, **settings):
        """Start `serve`, `web`, `worker` or `demo`, and wait until it is ready."""
        arguments = [command, *options, *([] if command == "worker" else ["--port", port])]
        server = Server(self, arguments, {name: str(value) for name, value in settings.items()})
        self.cleanup.callback(server.close)
        server.wait_until_ready()
        return server


class Server:
    def __init__(self, home, arguments, settings):
        self.log_file = home.folder / f"{arguments[0]}-{secrets.token_hex(3)}.log"
        with self.log_file.open("wb") as log:
            self.process = subprocess.Popen(
                home.command(*arguments),
                env=home.env | settings,
                cwd=home.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.pid = self.process.pid
        self.url = self.port = None

    @property
    def log(self):
        """All that it has printed."""
        return self.log_file.read_text()

    def wait_until_ready(self):
        wait_for(lambda: "Stop with Ctrl-C" in self.log or self.process.poll() is not None, "the start", 300)
        assert self.process.poll() is None, self.log
        if match := re.search(r"Serving at (http://\S+:(\d+))/", self.log):
            self.url, self.port = match[1], int(match[2])

    def client(self, token=None, **options):
        headers = {"Authorization": f"Token {token}"} if token else {}
        options.setdefault("verify", NO_CERTIFICATES)
        return httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False, **options)

    def family(self):
        """Every living process that it started, orphans included, and itself."""
        found = []
        for process in psutil.process_iter():
            with suppress(OSError):
                if os.getsid(process.pid) == self.pid and is_running(process):
                    found.append(process)
        return found

    def web_processes(self):
        settler = self.settler()
        children = psutil.Process(self.pid).children()
        return [child for child in children if is_running(child) and not children_of(child) and child != settler]

    def settler(self):
        def holder_of_its_lock():
            for child in psutil.Process(self.pid).children():
                with suppress(psutil.Error):
                    if any(file.path.endswith("settler.lock") for file in child.open_files()):
                        return child
            return None

        return wait_for(holder_of_its_lock, "the settler")

    def cluster(self):
        """The sentinel, then the workers, the monitor and the pusher. Empty while it is starting."""
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(self.pid).children():
                if len(parts := children_of(child)) >= 3:
                    return [child, *sorted(parts, key=lambda part: (part.create_time(), part.pid))]
        return []

    def stop(self, how=signal.SIGTERM):
        """Signal the supervisor alone, and return its exit status."""
        self.process.send_signal(how)
        return self.process.wait(60)

    def close(self):
        try:
            self.stop()
        finally:
            for process in self.family():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            print(self.log)  # pytest shows it when the test has failed.
