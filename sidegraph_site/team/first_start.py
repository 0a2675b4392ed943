"""Migrates a site's database and, if nobody can administer it yet, makes an account that can."""

import secrets

from sidegraph_site.clients.launcher import guarded

USERNAME = "admin"


def prepare() -> None:
    import django

    django.setup()

    from django.contrib.auth.models import User

    from memory.sync import database

    database.migrate()
    # The accounts that `serve` made in this database have no password, so they are no way in.
    administrators = User.objects.filter(is_superuser=True).exclude(username__startswith="local-")
    if not (administrators.exists() or User.objects.filter(username=USERNAME).exists()):
        password = secrets.token_urlsafe(15)
        User.objects.create_superuser(USERNAME, password=password)
        print(f"Sign in as {USERNAME} with the password {password} (it is not shown again).")


if __name__ == "__main__":
    guarded(prepare)
