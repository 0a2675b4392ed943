"""Running the health verbs in the test's own process, whatever their exit status."""

import json
from io import StringIO
from typing import NamedTuple

from django.core.management import call_command


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def codes(self, section="violations"):
        return sorted({each["code"] for each in self.json[section]})


def run(checkout, *arguments):
    out, err, status = StringIO(), StringIO(), 0
    try:
        call_command(*arguments, "--repo", str(checkout.root), stdout=out, stderr=err)
    except SystemExit as exit:
        status = exit.code
    return Ran(status, out.getvalue(), err.getvalue())


def violations(checkout, against=None):
    """Their codes. The exit status and `clean` must agree with them."""
    ran = run(checkout, "verify", "--json", *(["--against", against] if against else []))
    assert (ran.status, ran.json["clean"]) == ((2, False) if ran.codes() else (0, True))
    return ran.codes()
