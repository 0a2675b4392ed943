"""Finding the parts of a decision in an outline: as sections, or else as labelled fields."""

import re
from collections import defaultdict
from itertools import pairwise

from memory.exchange.documents import front_matter, options, statuses, titles
from memory.exchange.documents.outline import Field, Outline, Section
from memory.exchange.documents.profiles import Profile
from memory.exchange.documents.vocabulary import PROSE, Role, bare_label, role_of

_WEIGHING = (Role.OPTIONS, Role.COMPARISON, Role.ALTERNATIVES, Role.REJECTED)
_ABOUT_ITSELF = (Role.STATUS, Role.DATE, Role.METADATA, Role.TITLE, Role.CHANGELOG)
_AN_OPTION = re.compile(r"(?:option|alternativ\w|opcion|solution|approach|variante) (?:\d+|[a-h])\b")


class Parts:
    def __init__(self, outline: Outline, profile: Profile) -> None:
        self.outline = outline
        self.heading = self._title_heading()
        self.sections: dict[Role, list[Section]] = defaultdict(list)
        for section in outline.sections:
            section.role = profile.role_of(bare_label(section.title)) or section.role
            if section is self.heading and section.role is not Role.TITLE:
                section.role = None
            elif section.role and self._counts(section):
                self.sections[section.role].append(section)
            else:
                section.role = None
        starts = [each.start for role in PROSE for each in self.sections[role]]
        self.head_end = min(starts, default=self._first_body_heading())
        self._labelled_sections()
        self._spans = [(each.start, each.end) for found in self.sections.values() for each in found]

    def _title_heading(self) -> Section | None:
        sections = self.outline.sections
        if not sections:
            return None
        first = sections[0]
        is_above_all = all(other.level > first.level for other in sections[1:])
        # A title may be any word, even `History`, but then everything else is under it.
        if first.role:
            is_over_others = is_above_all and len(sections) > 1 and first.role is not Role.TITLE
            return first if is_over_others or (first.lead and first.role in (*PROSE, Role.TITLE)) else None
        # `# Architecture Decision Record`, and under it the title proper.
        if len(sections) > 1 and not titles.cleaned(first.title, None) and not sections[1].role:
            is_one_of_many = any(other.level == sections[1].level > first.level for other in sections[2:])
            return first if is_one_of_many else sections[1]
        return first

    def _first_body_heading(self) -> int:
        others = (
            each.start
            for each in self.outline.sections
            if each.role not in _ABOUT_ITSELF and (not self.heading or each.start > self.heading.start)
        )
        return next(others, len(self.outline.lines))

    def _counts(self, section: Section) -> bool:
        """An option's own status or consequences are not the decision's."""
        for outer in section.ancestors():
            if outer.role in _WEIGHING or _AN_OPTION.match(bare_label(outer.title)):
                # Unless the decision itself is filed under the options.
                return section.role is Role.CHOICE and outer is section.parent and outer.role in _WEIGHING
            if outer.role in PROSE:
                if section.role is Role.STATUS:
                    said = f"{section.lead}\n{self._statement(section)}"
                    is_alone = sum(other.role is Role.STATUS for other in self.outline.sections) == 1
                    return is_alone and bool(statuses.standing_of(said, is_prose=True).status)
                if outer.role is Role.CONTEXT and section.role is Role.CHOICE:
                    return not any(
                        other.role is Role.CHOICE and other.level < section.level
                        for other in self.outline.sections
                    )
                return section.role in (Role.CONSEQUENCES, *_WEIGHING) and section.role is not outer.role
        return True

    def _labelled_sections(self) -> None:
        """`**Decision:** …` stands for a section that the document has no heading for."""
        outline = self.outline
        missing = {role for role in PROSE if not self.sections[role]}
        fields = [each for each in outline.fields if each.line < self.head_end]
        if Role.CHOICE in missing:
            weighing = [(each.start, each.end) for role in _WEIGHING for each in self.sections[role]]
            fields = [each for each in outline.fields if not any(a <= each.line < b for a, b in weighing)]
        stops = sorted({each.line for each in fields} | set(outline.headings) | {len(outline.lines)})
        following = dict(pairwise(stops))
        for each in fields:
            if each.role in missing:
                end = each.line + 1 if each.is_cell else following[each.line]
                is_outcome = re.search(r"(?i)op[tc]i[oó]n", each.label) and each.role is Role.CHOICE
                lead = f"{each.label.strip('*_ ')}: {each.value}" if is_outcome else each.value
                section = Section(7, each.label, each.line, each.line + 1, end, end, None, each.role, lead)
                self.sections[each.role].append(section)

    def has(self, *roles: Role) -> bool:
        return any(self.sections[role] for role in roles)

    def fields(self, role: Role) -> list[Field]:
        """Those that speak of the document itself: at its top, in a section on its status, or at its foot."""
        spans = [(each.start, each.own_end) for about in _ABOUT_ITSELF for each in self.sections[about]]
        found = [each for each in self.outline.fields if each.role is role]
        own = [
            each
            for each in found
            if each.line < self.head_end or any(start <= each.line < end for start, end in spans)
        ]
        return own or [each for each in found if len(found) == 1 and self._is_about_the_whole(each.line)]

    def _is_about_the_whole(self, line: int) -> bool:
        """It is in the footer, or right under the heading of the decision."""
        if any(each.body <= line < min(each.own_end, each.body + 6) for each in self.sections[Role.CHOICE]):
            return True
        if any(each.start <= line < each.end for role in _WEIGHING for each in self.sections[role]):
            return False
        return sum(bool(text.strip()) for text in self.outline.lines[line:]) <= 5

    def values(self, role: Role) -> list[str]:
        """What is said under a label: in the front matter, in sections, and in fields."""
        outline = self.outline
        found = [
            front_matter.as_text(value) for name, value in outline.front.items() if role_of(name) is role
        ]
        found += [f"{each.lead}\n{self._statement(each)}" for each in self.sections[role]]
        found += [each.value or self._below(each) for each in self.fields(role)]
        return [text.strip() for text in found if text.strip()]

    def _statement(self, section: Section) -> str:
        """Its own lines, even indented ones, or else its subheading: `### Accepted`."""
        own = "\n".join(self.outline.lines[section.body : section.own_end])
        return own if own.strip() else self.outline.text(section.body, section.end)

    def _below(self, label: Field) -> str:
        taken = {each.line for each in self.outline.fields} | set(self.outline.headings)
        lines = self.outline.lines
        below = next((n for n in range(label.line + 1, len(lines)) if lines[n].strip()), None)
        return "" if label.is_cell or below is None or below in taken else lines[below].lstrip(": ")

    def text(self, *roles: Role) -> str:
        sections = sorted((each for role in roles for each in self.sections[role]), key=lambda s: s.start)
        texts = [(section, self.text_of(section)) for section in sections]
        return "\n\n".join(
            f"**{section.title.strip('*_ ')}**\n\n{text}" if _needs_label(section, position) else text
            for position, (section, text) in enumerate(texts)
            if text
        )

    def text_of(self, section: Section, *without: tuple[int, int]) -> str:
        inner = [span for span in self._spans if section.start < span[0] < section.end]
        body = self.outline.text(section.body, section.end, [*inner, *without])
        return (section.lead + ("\n" if section.level == 7 else "\n\n") + body).strip()

    def introduction(self) -> str:
        """What stands between the title and the first section, but for the fields."""
        start = self.heading.body if self.heading else 0
        end = min(
            (each.start for each in self.outline.sections if each.start >= start), default=self.head_end
        )
        fields = [(each.line, each.line + 1) for each in self.outline.fields]
        return self.outline.text(start, end, [*fields, *self._spans])

    def remainder(self) -> str:
        """The sections that have no known role."""
        start = self.heading.body if self.heading else 0
        first = min((each.start for each in self.outline.sections if each.start >= start), default=None)
        return "" if first is None else self.outline.text(first, len(self.outline.lines), self._spans)

    def weighed(self, choice: str) -> tuple[str, str]:
        """The options that were turned down, and those of which that cannot be told."""
        rejected, unclear = [self.text(Role.REJECTED)], []
        for section in (*self.sections[Role.ALTERNATIVES], *self.sections[Role.OPTIONS]):
            found = options.options_in(self.outline, section)
            chosen = options.chosen_among(found, choice)
            if chosen:
                rejected += [self.text_of(section, chosen[1:])] if len(found) > 1 else []
            elif (
                section.role is Role.ALTERNATIVES and not options.names_one(choice) and self._follows(section)
            ):
                rejected.append(self.text_of(section))
            else:
                unclear.append(self.text_of(section))
        for section in self.sections[Role.COMPARISON]:
            if chosen := options.chosen_among(options.options_in(self.outline, section), choice):
                rejected.append(self.text_of(section, chosen[1:]))
        return "\n\n".join(filter(None, rejected)), "\n\n".join(filter(None, unclear))

    def _follows(self, section: Section) -> bool:
        """Alternatives listed after the decision are the others. Before it, they may well include it."""
        is_others = re.match(r"other|autres|andere|weitere|otras", bare_label(section.title))
        deciding = (*self.sections[Role.CHOICE], *self.sections[Role.SUGGESTION])
        return bool(is_others) or any(each.start < section.start for each in deciding)


def _needs_label(section: Section, position: int) -> bool:
    return not section.lead and bool(position or re.search(r"(?i)positiv|n[eé]gativ", section.title))
