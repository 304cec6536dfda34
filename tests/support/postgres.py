"""A throwaway PostgreSQL server on loopback."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support import ports
from tests.support.needs import missing


def _programs():
    # Debian keeps the server's programs off PATH.
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else missing("PostgreSQL is not installed.")


class Postgres:
    """`with Postgres() as server`. Without `durable` it skips fsync, which only a crash of the machine would show."""

    def __init__(self, durable=False):
        self._programs = _programs()
        self._options = "" if durable else "-F"
        # It refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        self._numbers = itertools.count()
        self._running = False

    def __enter__(self):
        self._folder = tempfile.mkdtemp(prefix="handrail-postgres-")
        if self._user:
            shutil.chown(self._folder, self._user)
        with ports.listener() as free:
            self.port = free.getsockname()[1]
            self._run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} {self._options}"
        self._run("pg_ctl", "--options", options, "--log", "log", "--wait", "start")
        self._running = True

    def stop(self):
        """As a crash would."""
        if self._running:
            self._run("pg_ctl", "--mode=immediate", "--wait", "stop")
        self._running = False

    def url(self, name="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def create(self):
        """The URL of a new, empty database."""
        name = f"handrail_{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name}")
        return self.url(name)

    def sql(self, statement, url=None):
        return self._run("psql", "--no-psqlrc", "-At", "--dbname", url or self.url(), "--command", statement).strip()

    def log(self):
        return Path(self._folder, "log").read_text()

    def _run(self, program, *arguments):
        command, env = [self._programs / program, *arguments], {"PGDATA": self._folder, "PATH": os.defpath}
        done = subprocess.run(command, user=self._user, cwd=self._folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
