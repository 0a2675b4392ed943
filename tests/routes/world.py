"""A hosted repository with one of everything, all of which bears its name."""

import json

from django.contrib.auth.models import Group

from integrity.dashboard import snapshots
from memory.actions import review
from memory.actions.roles import grant_role
from memory.actions.tokens import issue_token
from memory.admin.review.tokens import token_of
from memory.models import Binding, Initiative, Role, StoreProblem, TaskRun
from memory.models.access import AuditEntry
from memory.recall import records
from memory.recall.cases import case_of
from memory.store.events import Actor
from memory.sync import writing
from tests.support.accounts import user_with
from tests.support.checkout import CHARGE, REFUND
from tests.support.hosted import Hosted


def fill(folder, name):
    """What the names in the table's paths stand for."""
    hosted = Hosted(folder, name)
    developer = hosted.developer
    developer.git("config", "user.name", f"Author in {name}")
    developer.commit({f"{name}/rules.py": f"def charge_in_{name}():\n    return 1\n"})
    found = _records(developer, name)
    decided = developer.propose(f"Decided in {name}", REFUND)
    hosted.push()
    found["branch_only"] = developer.propose(f"On a branch of {name}", CHARGE)
    hosted.push(f"{name}-topic")
    repository = hosted.repository

    with writing.collecting() as changes:
        review.accept(repository, decided, by=Actor(f"Reviewer in {name}", "admin", is_person=True))
    snapshots.take(repository)
    run = TaskRun.objects.create(repository=repository, job="refresh", state="failed", error=f"In {name}.")
    user, group = (
        user_with(Role.READER, repository, name=f"Member of {name}"),
        Group.objects.create(name=name),
    )
    return found | {
        "slug": hosted.slug,
        "branch_slug": hosted.child(f"{name}-topic").pk,
        "decided": decided,
        "sight": token_of(case_of(records.get(repository, found["decision"]))),
        "change": changes[0].pk,
        "run": run.pk,
        "user": user.pk,
        "group": group.pk,
        "grant": grant_role(group, Role.REVIEWER, repository).pk,
        "token": issue_token(user, name, repositories=[repository]).token.pk,
        "initiative": Initiative.objects.get(repository=repository).uid,
        "binding": Binding.objects.filter(repository=repository).first().pk,
        "problem": StoreProblem.objects.get(repository=repository).pk,
        "entry": AuditEntry.objects.filter(repository=repository).first().pk,
    }


def _records(developer, name):
    reviewed = developer.reviewed(f"Reviewed in {name}", CHARGE, f"{name}/rules.py", tags=[name])
    initiative = "01ARZ3NDEKTSV4RRFFQ69G5FA" + name[0].upper()
    developer.write(
        {
            f".sidegraph/decisions/{name}-damaged.json": "{",
            f".sidegraph/initiatives/{initiative}.json": json.dumps({"id": initiative, "name": name}),
        }
    )
    domain = {
        "slug": f"{name}-area",
        "title": f"Area of {name}",
        "summary": "Money.",
        "path_prefixes": ["shop"],
    }
    return {
        "reviewed": reviewed,
        "decision": developer.propose(f"Proposed in {name}", CHARGE),
        "fact": developer.tool("add_fact", statement=f"Seen in {name}", source="log", anchors=[CHARGE])["id"],
        "domain": developer.tool("add_domain", **domain)["domain_id"],
        "event": developer.tool("retire_record", record_id=reviewed, reason=f"Old in {name}.")["event_id"],
        "entity": developer.tool("find_entity", name="charge")["entity_id"],
    }
