"""Accounts with roles, and clients that are signed in as them."""

from django.contrib.auth.models import User
from django.test import Client

from memory.actions.roles import grant_role
from memory.actions.tokens import issue_token
from memory.models.access import Scope


def user_with(role, *repositories, name="", password=None):
    """Named after its role. With no role it has none anywhere; with no repository, it has it everywhere."""
    name = name or (role.label if role else "Outsider")
    username = name.lower().replace(" ", "-")
    user = User.objects.create_user(username, f"{username}@example.com", password, first_name=name)
    for repository in (repositories or [None]) if role else ():
        grant_role(user, role, repository)
    return user


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def client_with(role, *repositories, name=""):
    return signed_in(user_with(role, *repositories, name=name))


def token_client(user, scopes=Scope.values, repositories=()):
    secret = issue_token(user, "agent", scopes=scopes, repositories=repositories).secret
    return Client(headers={"authorization": f"Bearer {secret}"})
