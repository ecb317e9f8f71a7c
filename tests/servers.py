"""Real servers of a test's own, on loopback: PostgreSQL, S3 and nginx. A test skips where one is not installed."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.processes import ROOT, free_port, wait_for


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, port, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        try:
            wait_for(lambda: accepts(port) or process.poll() is not None, command[0])
            assert process.poll() is None, f"{command} ended at once"
            yield process
        finally:
            process.terminate()


class Postgres:
    def __init__(self, programs, folder, account):
        self.programs, self.folder, self.account, self.port = programs, folder, account, free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def run(self, program, *arguments, check=True):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=check, user=self.account, cwd=self.folder, capture_output=True)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self.run("pg_ctl", "-w", "-l", self.folder / "log", "-o", options, "start")

    @contextmanager
    def paused(self):
        """Freeze the server, so that it neither answers nor refuses."""
        main = psutil.Process(int((self.folder / "data/postmaster.pid").read_text().split()[0]))
        main.suspend()
        processes = [main, *main.children()]
        try:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            yield
        finally:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    def crash(self):
        self.run("pg_ctl", "-w", "-m", "immediate", "stop", check=False)


@contextmanager
def private_postgres():
    pytest.importorskip("psycopg")
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("PostgreSQL's initdb is not installed")
    account = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if account:
            shutil.chown(folder, account)
        server = Postgres(Path(initdb).resolve().parent, Path(folder), account)
        server.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            server.crash()


@contextmanager
def s3_server():
    """The settings for a new bucket on moto's server, with dummy keys, so that boto looks nowhere else."""
    boto3 = pytest.importorskip("boto3")
    pytest.importorskip("moto")
    port = free_port()
    settings = {
        "S3_BUCKET": "private",
        "S3_PREFIX": "site",
        "S3_REGION": "us-east-1",
        "S3_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with running(command, port, env=settings) as process:
        from botocore.config import Config

        client = boto3.client(
            "s3",
            endpoint_url=settings["S3_ENDPOINT_URL"],
            region_name="us-east-1",
            aws_access_key_id="dummy",
            aws_secret_access_key="dummy",
            config=Config(proxies={}),
        )
        client.create_bucket(Bucket="private")
        yield settings, client, process


@contextmanager
def nginx(folder, port, site_port):
    """The documented configuration, with only its addresses and paths replaced. Yields the certificate to trust."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None or shutil.which("openssl") is None:
        pytest.skip("nginx or openssl is not installed")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    site = (ROOT / "docs/examples/nginx.conf").read_text()
    for old, new in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "127.0.0.1:8000": f"127.0.0.1:{site_port}",
        "/etc/letsencrypt/live/challenge.example.org": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        assert old in site
        site = site.replace(old, new)
    temporary = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}} http {{ {temporary} {site} }}"
    (folder / "nginx.conf").write_text(main)
    with running([program, "-e", folder / "error.log", "-c", folder / "nginx.conf"], port):
        yield folder / "fullchain.pem"
