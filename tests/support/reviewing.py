"""The review screen, used through its forms as a browser without scripts would."""

import html
import json
import re
from contextlib import contextmanager
from html.parser import HTMLParser
from urllib.parse import urlencode

from tests.support.health import violations

# The changes of status that the peer's `verify --against` allows, in one step.
_PEER_STEPS = {
    "decisions": {"proposed": "accepted rejected superseded", "accepted": "superseded deprecated"},
    "facts": {"proposed": "accepted rejected superseded", "accepted": "superseded"},
    "domains": {"proposed": "accepted dropped superseded", "accepted": "dropped superseded"},
}


class Form:
    def __init__(self, attributes):
        self.address, self.is_hidden = attributes.get("action", ""), "hidden" in attributes
        self.values, self.buttons = {}, []


class Page(HTMLParser):
    def __init__(self, client, response):
        super().__init__()
        assert response.status_code == 200, response
        self.client, self.source, self.forms, self._area = client, response.text, [], None
        self.feed(self.source)
        self.text = " ".join(html.unescape(re.sub("<[^>]*>", "", self.source)).split())
        found = re.search('data-item="[^.]*\\.([^"]*)"', self.source)
        self.uid = found and found[1]

    @classmethod
    def at(cls, client, path="/admin/review/", **query):
        return cls(client, client.get(f"{path}?{urlencode(query, doseq=True)}", follow=True))

    def handle_starttag(self, tag, attributes):
        own = dict(attributes)
        if tag == "form":
            self.forms.append(Form(own))
        elif tag == "button" and self.forms:
            self.forms[-1].buttons.append(own.get("value"))
        elif tag == "textarea":
            self._area = own["name"]
        elif (
            tag == "input"
            and "name" in own
            and (own["type"] not in ("radio", "checkbox") or "checked" in own)
        ):
            self.forms[-1].values.setdefault(own["name"], []).append(own.get("value", ""))

    def handle_data(self, text):
        if self._area:
            self.forms[-1].values[self._area] = [text.removeprefix("\n").replace("\n", "\r\n")]
            self._area = None

    @property
    def verdicts(self):
        return {value for form in self.forms if "token" in form.values for value in form.buttons}

    def form(self, verdict, position=0):
        return [form for form in self.forms if "token" in form.values and verdict in form.buttons][position]

    def send(self, form, **values):
        return Page(self.client, self.client.post(form.address, form.values | values, follow=True))

    def give(self, verdict, position=0, **typed):
        """A text's field is named as in the record's file."""
        own = ("reason", "anchor", "place")
        values = {name if name in own else f"text-{name}": value for name, value in typed.items()}
        return self.send(self.form(verdict, position), verdict=verdict, **values)

    def undo(self):
        return self.send(next(form for form in self.forms if "/undo/" in form.address))

    def confirm(self, **values):
        """The one form of a page that asks before it acts."""
        return self.send(self.forms[-1], **values)


@contextmanager
def lawful(checkout):
    """What the block writes passes our `verify --against`, and the peer's stricter rules."""
    base, before = checkout.commit(), _files(checkout)
    yield
    assert violations(checkout, base) == []
    for (folder, uid), new in _files(checkout).items():
        old = before.get((folder, uid), new)
        changed = {name for name in new if new[name] != old.get(name)}
        assert new["status"] in (old["status"], *_PEER_STEPS[folder].get(old["status"], "").split())
        may_sign = old["status"] == "proposed" and new["status"] not in ("proposed", "rejected")
        allowed = {"status", *(["ratified_by", "ratified_at"] if may_sign else [])}
        assert changed <= allowed | (set() if old.get("valid_to") else {"valid_to"})


def _files(checkout):
    paths = (path for folder in _PEER_STEPS for path in checkout.store.glob(f"{folder}/*.json"))
    return {(path.parent.name, path.stem): json.loads(path.read_bytes()) for path in paths}
