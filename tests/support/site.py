"""A real team site: private PostgreSQL and Redis, and any of gunicorn, a worker and beat."""

import json
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import ExitStack, contextmanager
from textwrap import dedent, indent

import psycopg

from sidegraph_site.team import servers
from sidegraph_site.team.processes import free_port
from tests.support import services
from tests.support.installed import PATIENCE, PROJECT, environment


class Site:
    """`postgres`, `redis`, `web`, `worker` and `beat` each have start(), stop() and kill()."""

    def __init__(self, folder, postgres, redis, settings):
        self.folder, self.postgres, self.redis = folder, postgres, redis
        self.home, port = folder / "home", free_port()
        self.home.mkdir(parents=True)
        self.url = f"http://127.0.0.1:{port}"
        self.env = environment(self.home) | {
            "SIDEGRAPH_SITE_URL": self.url,
            "SIDEGRAPH_SECRET_KEY": "only for the tests " * 3,
            "SIDEGRAPH_DATABASE_URL": postgres.url,
            "SIDEGRAPH_BROKER_URL": redis.url,
            "SIDEGRAPH_GIT_TRANSPORTS": "file",
            "TMPDIR": str(folder),
            **settings,
        }
        self.web = servers.web(self.env, port)
        self.worker = servers.worker(self.env, concurrency=2)
        self.beat = servers.beat(self.env)

    def manage(self, *arguments, input="", patience=PATIENCE):
        """What the management command printed."""
        command = [sys.executable, PROJECT / "manage.py", *arguments]
        done = subprocess.run(
            command,
            env=self.env,
            cwd=self.home,
            input=input,
            capture_output=True,
            text=True,
            timeout=patience,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def python(self, code, **options):
        """Run the body of a function with the site's settings, and give back the JSON that it returns."""
        script = f"def body():\n{indent(dedent(code), '    ')}\nimport json\nprint(json.dumps(body()))"
        return json.loads(self.manage("shell", "--no-imports", "-c", script, **options).splitlines()[-1])

    def sql(self, query, *values):
        """Far cheaper than `python`, so wait on this."""
        with psycopg.connect(self.postgres.url, autocommit=True) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else None

    def request(self, path, data=None, *, token="", headers=None):
        """The status and the text of the answer. With `data` it is a POST of JSON."""
        headers = {"Content-Type": "application/json", **(headers or {})}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        body = None if data is None else json.dumps(data).encode()
        try:
            answer = urllib.request.urlopen(
                urllib.request.Request(self.url + path, body, headers), timeout=PATIENCE
            )
        except urllib.error.HTTPError as refusal:
            answer = refusal
        with answer:
            return answer.status, answer.read().decode()


@contextmanager
def team_site(folder, *parts, **settings):
    """Migrated, with the `parts` ("web", "worker", "beat") running. `settings` are environment variables."""
    with ExitStack() as running:
        postgres = running.enter_context(services.postgres_server(folder / "postgres"))
        site = Site(
            folder, postgres, running.enter_context(services.redis_server(folder / "redis")), settings
        )
        site.manage("migrate", "--skip-checks")
        for name in ("web", "worker", "beat"):
            running.callback(lambda name=name: getattr(site, name).kill())
        for name in parts:
            getattr(site, name).start()
        yield site
