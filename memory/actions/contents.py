"""A draft's own fields, checked and scrubbed, as its file will hold them."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from memory import limits
from memory.actions.drafts import DecisionDraft, FactDraft, Scrubber, one_of
from memory.errors import InvalidInput
from memory.models import Binding, Record
from memory.store import digests, drift_rule, names, schema
from memory.store.encoding import Json

_LABEL_CHARACTERS = 200


@dataclass
class Contents:
    fields: Json
    title: str
    repeat_key: str
    labels: list[str] = field(default_factory=list)  # The names of abstract entities.
    referent: Json | None = None
    drift_when: str = ""

    def is_about_the_page_of(self, record: Record) -> bool:
        return not self.referent or self.referent.items() <= (record.referent or {}).items()

    def is_all_in(self, record: Record) -> bool:
        """Whether writing this would add nothing to the record: no text, label or rule."""
        texts = {name: value for name, value in self.fields.items() if name not in ("supports", "scope")}
        labels = Binding.objects.filter(record=record).values_list("entity__canonical_name", flat=True)
        return (
            all(getattr(record, name) == (value or "") for name, value in texts.items())
            and (not self.labels or set(self.labels) <= set(labels))
            and drift_rule.outline(self.drift_when) in ([], drift_rule.outline(record.drift_when))
        )


def contents_of(draft: DecisionDraft | FactDraft, scrubber: Scrubber) -> Contents:
    contents = _decision(draft, scrubber) if isinstance(draft, DecisionDraft) else _fact(draft, scrubber)
    contents.drift_when = scrubber.optional("drift_when", draft.drift_when)
    return contents


def _decision(draft: DecisionDraft, scrubber: Scrubber) -> Contents:
    fields: Json = {
        "kind": one_of("kind", draft.kind, schema.KINDS),
        "title": scrubber.required("title", draft.title),
        "context": scrubber.optional("context", draft.context),
        "choice": scrubber.required("choice", draft.choice),
        "rejected": scrubber.optional("rejected", draft.rejected) or None,
        "consequences": scrubber.optional("consequences", draft.consequences) or None,
        "layer": one_of("layer", draft.layer, schema.LAYERS) if draft.layer else None,
        "scope": "repo",
    }
    if len(draft.tags) > limits.ANCHORS:
        raise InvalidInput(
            f"`tags` has {len(draft.tags)} entries; the limit is {limits.ANCHORS}.", fix="Send fewer."
        )
    labels = [f"tag:{slug}" for tag in draft.tags if (slug := names.slug_of(scrubber.optional("tags", tag)))]
    if initiative := scrubber.optional("initiative", draft.initiative):
        labels.append(f"initiative:{initiative}")
    if any(len(label) > _LABEL_CHARACTERS for label in labels):
        raise InvalidInput(
            f"`tags` or `initiative` is over {_LABEL_CHARACTERS} characters.", fix="Use a short name."
        )
    return Contents(fields, fields["title"], digests.repeat_key(fields["title"], fields["choice"]), labels)


def _fact(draft: FactDraft, scrubber: Scrubber) -> Contents:
    if len(draft.supports) > limits.ANCHORS:
        raise InvalidInput(
            f"`supports` has more than the limit of {limits.ANCHORS} entries.", fix="Send fewer."
        )
    statement = scrubber.required("statement", draft.statement)
    fields = {
        "statement": statement,
        "source": scrubber.required("source", draft.source),
        "supports": draft.supports,
    }
    referent = referent_of(draft.url, draft.url_digest, scrubber) if draft.url or draft.url_digest else None
    return Contents(fields, statement, digests.repeat_key(statement), referent=referent)


def referent_of(url: str, digest: str, scrubber: Scrubber) -> Json:
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InvalidInput("`url` is not a web address.", fix="Give one that starts with https://.")
    without_login = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return {"url": scrubber.required("url", without_login), "digest": scrubber.optional("url_digest", digest)}
