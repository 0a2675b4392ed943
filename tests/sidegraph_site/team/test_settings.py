"""A team site's settings come from the environment, and a wrong one is named."""

import os
import re
import subprocess
import sys

import pytest
import yaml

from memory.errors import SidegraphError
from sidegraph_site.settings import site
from tests.support.installed import PROJECT, SCRIPTS, environment

PRODUCTION = {
    "SIDEGRAPH_SITE_URL": "https://memory.example.com",
    "SIDEGRAPH_SECRET_KEY": "0123456789abcdef" * 4,
    "SIDEGRAPH_DATABASE_URL": "postgresql://sidegraph:hunter2@127.0.0.1:1/sidegraph",
    "SIDEGRAPH_BROKER_URL": "redis://127.0.0.1:1/0",
}
WEB = [SCRIPTS / "gunicorn", "--config", "python:sidegraph_site.team.gunicorn", "--bind", "127.0.0.1:0"]


def run(command, home, settings):
    return subprocess.run(command, env=environment(home) | settings, cwd=home, capture_output=True, text=True)


@pytest.fixture
def production(monkeypatch):
    for name, value in PRODUCTION.items():
        monkeypatch.setenv(name, value)
    return monkeypatch


def test_the_deployment_check_is_clean(tmp_path):
    check = [sys.executable, PROJECT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]

    done = run(check, tmp_path, PRODUCTION)

    assert (done.stdout + done.stderr).strip() == "System check identified no issues (0 silenced)."


@pytest.mark.parametrize(
    "command",
    [
        WEB,
        [SCRIPTS / "celery", "-A", "sidegraph_site.celery", "worker"],
        [sys.executable, PROJECT / "manage.py"],
    ],
    ids=["web", "worker", "manage"],
)
def test_every_missing_setting_is_named_at_start(tmp_path, command):
    done = run(command, tmp_path, {"SIDEGRAPH_SITE_URL": "https://memory.example.com"})

    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert set(re.findall(r"SIDEGRAPH_\w+", done.stderr)) == PRODUCTION.keys() - {"SIDEGRAPH_SITE_URL"}


def test_the_web_server_starts_neither_as_a_laptop_nor_without_its_database(tmp_path):
    assert "SIDEGRAPH_SITE_URL is not set" in run(WEB, tmp_path, {}).stderr

    refusal = run(WEB, tmp_path, PRODUCTION).stderr
    assert "Check SIDEGRAPH_DATABASE_URL" in refusal and "hunter2" not in refusal


@pytest.mark.parametrize(
    ("typed", "address", "host"),
    [
        (" HTTPS://Memory.Example.com:443/ ", "https://memory.example.com", "memory.example.com"),
        ("http://[::1]:8000", "http://[::1]:8000", "[::1]"),
    ],
)
def test_the_address_is_read_as_a_browser_would_send_it(production, typed, address, host):
    production.setenv("SIDEGRAPH_SITE_URL", typed)

    assert site.address() == address and site.allowed_hosts(address)[0] == host


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("SIDEGRAPH_SITE_URL", "memory.example.com", site.address),
        ("SIDEGRAPH_SITE_URL", "https://example.com/memory", site.address),
        ("SIDEGRAPH_SITE_URL", "https://example.com:hunter2", site.address),
        ("SIDEGRAPH_SECRET_KEY", "hunter2", site.secret_key),
        ("SIDEGRAPH_EMAIL_URL", "imap://me:hunter2@example.com", lambda: site.mail("")),
        ("SIDEGRAPH_DIGEST_WEBHOOK", "file:///hunter2", site.digest_webhook),
        ("SIDEGRAPH_DIGEST_QUEUE_DAYS", "-1", site.digest_queue_days),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(production, name, value, read):
    production.setenv(name, value)

    with pytest.raises(SidegraphError, match=name) as refusal:
        read()
    assert "hunter2" not in str(refusal.value)


def test_the_mail_server_comes_from_one_url(monkeypatch):
    monkeypatch.setenv("SIDEGRAPH_EMAIL_URL", "smtp+tls://site%40example.com:a%2Fb@mail.example.com")

    found = site.mail("https://memory.example.com")

    assert (found["EMAIL_HOST_USER"], found["EMAIL_HOST_PASSWORD"]) == ("site@example.com", "a/b")
    assert (found["EMAIL_PORT"], found["EMAIL_USE_TLS"], found["EMAIL_USE_SSL"]) == (587, True, False)
    assert found["DEFAULT_FROM_EMAIL"] == "sidegraph@memory.example.com"


def test_the_compose_file_gives_each_process_all_that_it_needs():
    services = yaml.safe_load((PROJECT / "compose.yaml").read_text())["services"]
    ours = {name: service for name, service in services.items() if "build" in service}

    assert ours.keys() == {"migrate", "web", "worker", "beat"}
    for service in ours.values():
        assert service["environment"].keys() >= PRODUCTION.keys()
        assert service["volumes"] == [f"clones:{service['environment']['SIDEGRAPH_HOME']}"]
    kept = [line[1:] for line in (PROJECT / ".dockerignore").read_text().split("\n") if line.startswith("!")]
    assert all(os.path.lexists(PROJECT / path) for path in kept) and ".env" not in kept
