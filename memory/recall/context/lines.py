"""One record as a line of an answer."""

from memory.graph.places import Place, State
from memory.models import Record
from memory.recall import conflicts
from memory.recall.context.gather import SHORT_ADVICE, Hit
from memory.recall.context.nearness import GUESSES, Nearness
from memory.recall.text import counted, one_line
from memory.store.standing import Trust
from memory.sync import anchors as anchoring
from memory.sync.code import Code

_LONG, _MEDIUM, _SHORT, _TITLE = 1200, 400, SHORT_ADVICE, 200
MOST_EVIDENCE = 5


def full(hit: Hit, notes: str) -> str:
    record = hit.record
    if record.type == "fact":
        return f"- {_fact(record, _LONG)}{notes}"
    details = (
        ("context", record.context, _LONG),
        ("rejected", record.rejected, _MEDIUM),
        ("consequences", record.consequences, _MEDIUM),
    )
    parts = "".join(f" ({name}: {one_line(text, limit)})" for name, text, limit in details if text.strip())
    lines = [f"- {_headline(record, _LONG)}{parts}{notes}"]
    for fact in hit.evidence[:MOST_EVIDENCE]:
        # Anyone can attach evidence, so it must not borrow the decision's review.
        trust = f" [{fact.trust}]" if record.trust == Trust.REVIEWED != fact.trust else ""
        lines.append(f"  evidence: {_statement(fact, _MEDIUM)}{_tags(fact)}{trust}")
    if len(hit.evidence) > MOST_EVIDENCE:
        lines.append(f"  evidence: … and {len(hit.evidence) - MOST_EVIDENCE} more")
    return "\n".join(lines)


def short(hit: Hit, notes: str) -> str:
    record = hit.record
    if record.status == "superseded":
        ended = record.valid_to or record.valid_from
        return (
            f"~ tried, reverted {ended:%Y-%m}: [{record.kind}] {_advice(record, _SHORT)} (id: {record.uid})"
        )
    return f"- {_fact(record, _SHORT) if record.type == 'fact' else _headline(record, _SHORT)}{notes}"


def notes(code: Code, hit: Hit, seeds: set[Place]) -> str:
    """Where the record is, how far its code has moved on, who vouches for it, and its id."""
    record, parts = hit.record, []
    anchor = next((anchor for anchor in hit.anchors if anchor.place == hit.place), None)
    if anchor and anchor.state == State.AMBIGUOUS:
        parts.append(
            f"was on: {hit.place}; now one of: {', '.join((anchor.trail or {}).get('candidates', [])[:4])}"
        )
    elif anchor and not anchor.is_found:
        parts.append(f"was on: {hit.place}, which cannot be found")
    elif hit.nearness is Nearness.WAS_HERE:
        parts.append(f"moved to: {hit.place}")
    elif hit.nearness is Nearness.REPOSITORY:
        parts.append("on: the whole repository")
    elif hit.nearness in GUESSES:
        parts.append(f"from a guessed seed, on: {hit.place}")
    elif hit.place not in seeds or len(seeds) > 1:
        parts.append(f"on: {hit.place}")
    if record.drifted and record.status != "superseded":
        parts.append(_drift(code, hit))
    if record.status == "proposed" and record.supersedes:
        parts.append(f"would replace: {record.supersedes}")
    if hit.rivals:
        parts.append(f"contested by: {', '.join(hit.rivals)}")
    for flag in conflicts.flags_of(record)[-1:]:
        parts.append(conflicts.complaint(flag, _SHORT, trusted_only=hit.trusted_only))
    if record.referent:
        parts.append(f"about: {record.referent['url']}, state {record.referent['state']}")
    if record.status == "accepted":
        parts.append(f"trust: {record.trust}")
    return "".join(f" ({one_line(part, _MEDIUM)})" for part in (*parts, f"id: {record.uid}"))


def _drift(code: Code, hit: Hit) -> str:
    drifted = [anchor for anchor in hit.anchors if anchor.drifted]
    if not drifted:
        return "some of its code is gone"
    anchor = next((anchor for anchor in drifted if anchor.place == hit.place), drifted[0])
    origin = anchoring.origin_of(code.repository, anchor, hit.record.type)
    with anchoring.following(code) as follower:
        commits = follower.commits_since(origin, anchoring.location_of(anchor))
    subject = "its code" if anchor.place == hit.place else str(anchor.place)
    if commits is None:
        return f"{subject} has changed since, in an unknown number of commits"
    return f"{subject} has changed since, in {counted(commits, 'commit') if commits else 'uncommitted edits'}"


def _tags(record: Record) -> str:
    tags = ["unratified"] if record.status == "proposed" else []
    return "".join(f" [{tag}]" for tag in (*tags, *record.flags))


def _headline(record: Record, limit: int) -> str:
    return f"[{record.kind}]{_tags(record)} {_advice(record, limit)}"


def _advice(record: Record, limit: int) -> str:
    title, choice = one_line(record.title, _TITLE), one_line(record.choice, limit)
    if choice.startswith(title):
        return choice
    return f"{title}: {choice}" if choice else title


def _fact(record: Record, limit: int) -> str:
    return f"fact:{_tags(record)} {_statement(record, limit)}"


def _statement(fact: Record, limit: int) -> str:
    return f"{one_line(fact.title, limit)} [{one_line(fact.source, _TITLE)}]"
