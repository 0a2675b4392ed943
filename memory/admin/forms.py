"""The fields of a new decision or fact. What needs the store to be checked is left to the action."""

from typing import Any, ClassVar

from django import forms
from django.core.exceptions import ValidationError

from memory import limits
from memory.actions.drafts import DecisionDraft, FactDraft
from memory.models import Record
from memory.recall import dossier, records
from memory.recall.cases import texts_of
from memory.recall.refs import Ref
from memory.store import schema
from memory.store.fields import is_too_long

_KINDS = {
    "gotcha": "Gotcha: a trap",
    "lesson": "Lesson: an approach that failed",
    "constraint": "Constraint: a rule",
    "adr": "ADR: a choice",
}


class Text(forms.CharField):
    def __init__(self, label: str, hint: str = "", *, rows: int = 0, required: bool = False) -> None:
        widget = forms.Textarea({"rows": rows}) if rows else forms.TextInput({"autocomplete": "off"})
        super().__init__(label=label, help_text=hint, widget=widget, required=required)

    def to_python(self, value: Any) -> str:
        text = (super().to_python(value) or "").replace("\r\n", "\n")
        if is_too_long(text):
            raise ValidationError(f"This is over {limits.TEXT_BYTES // 1024} KB. Point to the rest.")
        if schema.TORN in text:
            raise ValidationError("This still holds the versions of two branches. Keep one, or word it anew.")
        return text

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (initial or "").split() != (data or "").split()


class Anchors(forms.Field):
    """As many inputs as there are anchors, all with one name."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[str]:
        return _distinct(value)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return set(initial or ()) != set(self.to_python(data))


class RecordForm(forms.Form):
    MAIN: ClassVar[tuple[str, ...]]

    anchors = Anchors(required=False)
    drift_when = Text(
        "Drifts when", "Empty: when any anchor changes. Or `all`, or anchors joined by AND and OR."
    )

    def __init__(self, data: Any, *, old: Record | None, initial: dict[str, Any]) -> None:
        self.old = old
        super().__init__(data, initial=initial | (self._initial_from(old) if old else {}), label_suffix="")

    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.MAIN]

    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in (*self.MAIN, "anchors")]

    def shows_other_fields(self) -> bool:
        return any(field.errors or field.value() for field in self.other_fields())

    def typed_anchors(self) -> list[str]:
        """With room for one more."""
        return [*_distinct(self["anchors"].value())[: limits.ANCHORS + 1], ""]

    def clean(self) -> None:
        if self.old and self.old.is_open and not self.has_changed():
            raise ValidationError("Nothing differs from the record that this would supersede.")
        if not (self.cleaned_data.get("anchors") or self.cleaned_data.get("supports") or self.old):
            self.add_error(
                "anchors", "Agents are given a record through its anchors. Add one; `.` is all the code."
            )

    def draft(self) -> DecisionDraft | FactDraft:
        raise NotImplementedError

    def _values(self, **own: Any) -> dict[str, Any]:
        # With none named, the old record's are taken over, the lost ones too.
        is_kept = self.old and "anchors" not in self.changed_data
        anchors = [] if is_kept else [Ref.read(text) for text in self.cleaned_data["anchors"]]
        return self.cleaned_data | {"anchors": anchors, "supersedes": self.old.uid if self.old else ""} | own

    def _initial_from(self, old: Record) -> dict[str, Any]:
        anchors = records.anchors_by_record([old.key])[old.key]
        places = [str(anchor.place) for anchor in anchors]
        return texts_of(old) | {"anchors": places, "drift_when": old.drift_when}


class DecisionForm(RecordForm):
    MAIN = ("title", "kind", "context", "choice")

    title = Text("Title", "The advice in one line.", required=True)
    kind = forms.ChoiceField(choices=_KINDS)
    context = Text("Context", "What happened, or what makes this necessary. Markdown works.", rows=4)
    choice = Text("What to do", rows=4, required=True)
    rejected = Text("Rejected options", "What was considered, and why not.", rows=2)
    consequences = Text("Consequences", rows=2)
    layer = forms.ChoiceField(
        choices=[("", "None"), *((each, each) for each in schema.LAYERS)], required=False
    )
    tags = Text("Tags", "With commas between them.")
    initiative = Text("Initiative")
    field_order = ["rejected", "consequences", "layer", "tags", "initiative"]

    def draft(self) -> DecisionDraft:
        return DecisionDraft(**self._values(tags=_listed(self.cleaned_data["tags"])))

    def _initial_from(self, old: Record) -> dict[str, Any]:
        labels = [label.partition(":")[::2] for label in dossier.labels_of(old)]
        return super()._initial_from(old) | {
            "title": " ".join(old.title.split()),
            "tags": ", ".join(name for kind, name in labels if kind == "tag"),
            "initiative": next((name for kind, name in labels if kind == "initiative"), ""),
        }


class FactForm(RecordForm):
    MAIN = ("statement", "source", "supports")

    statement = Text("Statement", "One thing that was observed or measured.", rows=3, required=True)
    source = Text("Source", "Where someone can check it.", rows=2, required=True)
    supports = Text("Evidence for", "The ids of decisions, with commas between them.")
    url = Text("About the page", "Its web address. Sidegraph never fetches it.")
    field_order = ["url"]

    def draft(self) -> FactDraft:
        referent = (self.old and self.old.referent) or {}
        digest = referent["digest"] if referent.get("url") == self.cleaned_data["url"] else ""
        return FactDraft(**self._values(supports=_listed(self.cleaned_data["supports"]), url_digest=digest))

    def _initial_from(self, old: Record) -> dict[str, Any]:
        own = {"supports": ", ".join(old.supports), "url": (old.referent or {}).get("url", "")}
        return super()._initial_from(old) | own


def _listed(text: str) -> list[str]:
    return _distinct(text.split(","))


def _distinct(texts: list[str] | None) -> list[str]:
    return list(dict.fromkeys(text.strip() for text in texts or () if text.strip()))


FORMS: dict[str, type[RecordForm]] = {"decision": DecisionForm, "fact": FactForm}
