"""The form for a hosted repository. It never sends a secret back, not even one that was just typed."""

import re
from typing import Any

from django import forms
from django.http import QueryDict

from memory.git import addresses
from memory.models import Remote

_UNSPELLED = {"autocomplete": "off", "spellcheck": "false", "autocapitalize": "none"}


class _WithoutSecrets(forms.TextInput):
    def format_value(self, value: Any) -> str | None:
        """All up to the last `@`, but the plain user name of SSH, and any query could be a secret."""
        text = str(value or "")
        if not re.fullmatch(r"(ssh://[\w.-]+@|[\w.-]+@[\w.-]+:)[^@]*", text):
            text = re.sub(r"(?s)^(\w+://)?.*@", r"\1", text)
        return re.split(r"[?#]", text)[0] or None


class _WriteOnly(forms.Textarea):
    def format_value(self, value: Any) -> None:
        return None


class RemoteForm(forms.Form):
    url = forms.CharField(
        label="URL",
        max_length=addresses.URL_CHARACTERS,
        widget=_WithoutSecrets(_UNSPELLED | {"placeholder": "https://git.example.com/team/shop.git"}),
        help_text="As you would give it to git clone. Credentials do not go along to another host.",
    )
    name = forms.CharField(
        required=False, help_text="As people see it. By default, the last part of the URL."
    )
    slug = forms.CharField(required=False, help_text="Its name in addresses. It cannot be changed later.")
    is_protected = forms.BooleanField(
        label="Publish for a pull request",
        required=False,
        help_text="For a protected default branch: verdicts are pushed to sidegraph/verdicts.",
    )
    token = forms.CharField(
        label="HTTPS token",
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="It needs to read the repository, and to push to it.",
    )
    user = forms.CharField(
        label="The token’s user name",
        required=False,
        widget=forms.TextInput(_UNSPELLED),
        help_text="Only if the host asks for one.",
    )
    ssh_key = forms.CharField(
        label="SSH private key",
        required=False,
        widget=_WriteOnly(_UNSPELLED | {"rows": 3}),
        help_text="A deploy key that may push, with no passphrase.",
    )
    host_keys = forms.CharField(
        label="SSH host keys",
        required=False,
        widget=forms.Textarea(_UNSPELLED | {"rows": 3}),
        help_text="The output of ssh-keyscan HOST. Compare it with the keys that the host publishes.",
    )
    forget_credentials = forms.BooleanField(label="Forget the stored credentials", required=False)

    def __init__(self, data: QueryDict | None, remote: Remote | None, *, runs_the_site: bool) -> None:
        super().__init__(data)
        if remote:
            self.initial = {name: getattr(remote, name) for name in ("url", "is_protected", "host_keys")}
            self.initial["name"] = remote.repository.name
        absent = [
            *(["slug"] if remote else []),
            *([] if remote and remote.credentials else ["forget_credentials"]),
            *([] if runs_the_site else ["url", "host_keys"]),
        ]
        for name in absent:
            del self.fields[name]

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        groups = {
            "Repository": ("url", "name", "slug", "is_protected"),
            "Credentials": ("token", "user", "ssh_key", "host_keys", "forget_credentials"),
        }
        return [
            (title, [self[name] for name in names if name in self.fields]) for title, names in groups.items()
        ]
