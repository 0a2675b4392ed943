"""What an agent would be given for some seeds. None of it counts as a delivery."""

from typing import Any, NamedTuple

from django import forms
from django.conf import settings
from django.utils.module_loading import import_string

from memory import limits
from memory.graph.places import Target
from memory.models import Repository
from memory.recall import seeds, task_types
from memory.recall.anchored import AnchoredFiles
from memory.recall.briefing import cards
from memory.recall.context import task_context
from memory.recall.refs import Ref
from memory.store.encoding import storable
from memory.sync import freshness
from memory.sync.code import Code

MOST_SEEDS = 20
MOST_HOOKS = 3
_LARGEST_BUDGET = 100_000
# More files than this take too long to parse while someone waits.
_PARSED_AT_ONCE = 25


def _budget(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=_LARGEST_BUDGET, required=False)


class TrialForm(forms.Form):
    seeds = forms.CharField(
        max_length=MOST_SEEDS * limits.NAME_CHARACTERS,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false", "autocapitalize": "off"}),
        help_text="One on each line: PATH, PATH::Name, PATH:LINE, a folder, or a name alone.",
    )
    task_type = forms.ChoiceField(
        choices=[("", "any"), *((name, name) for name in task_types.TASK_TYPES)], required=False
    )
    memory_budget = _budget("Budget for records")
    structure_budget = _budget("Budget for code")
    trusted_only = forms.BooleanField(label="Only records that a person reviewed", required=False)

    def clean_seeds(self) -> list[Ref]:
        lines = [line for line in storable(self.cleaned_data["seeds"]).splitlines() if line.strip()]
        if len(lines) > MOST_SEEDS:
            raise forms.ValidationError(f"These are {len(lines):,} seeds. Try at most {MOST_SEEDS} here.")
        return list(map(Ref.read, lines))


class Hook(NamedTuple):
    place: str
    text: str


class Answers(NamedTuple):
    context: str
    hooks: list[Hook]
    more_hooks: int


def needs_refresh(repository: Repository) -> bool:
    """Whether an answer would have to parse much first."""
    return len(Code(repository).unindexed()) > _PARSED_AT_ONCE


def answers(repository: Repository, typed: list[Ref], **options: Any) -> Answers:
    context = task_context(repository, typed, **options)
    code = freshness.fresh(repository)
    meant = (reading.meant for reading in seeds.read(code, typed, AnchoredFiles(repository)))
    in_files = (
        each.place for each in meant if each.target in (Target.FILE, Target.SYMBOL) and not each.problem
    )
    places = list(dict.fromkeys(in_files))
    on_reading = import_string(settings.SIDEGRAPH_HOOK_PREVIEW)
    hooks = []
    for place in places[:MOST_HOOKS]:
        symbol = code.tree.outline(place.path).get(place.name) if place.name else None
        lines = list(symbol.spans) if symbol else None
        text = on_reading(repository.root, place.path, lines, cards.around(code, place.path))
        hooks.append(Hook(str(place), text))
    return Answers(context, hooks, len(places) - len(hooks))
