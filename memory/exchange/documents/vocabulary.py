"""What headings and labels are called in English, French, German and Spanish."""

import re
import unicodedata
from enum import StrEnum
from functools import lru_cache


class Role(StrEnum):
    TITLE = "title"
    STATUS = "status"
    DATE = "date"
    UPDATED = "updated"
    METADATA = "metadata"
    CHANGELOG = "changelog"
    SUPERSEDES = "supersedes"
    SUPERSEDED_BY = "superseded by"
    CONTEXT = "context"
    CHOICE = "choice"
    SUGGESTION = "suggestion"  # What the author would choose. It decides nothing.
    RATIONALE = "rationale"
    OPTIONS = "options"  # The chosen one is among them.
    COMPARISON = "comparison"
    ALTERNATIVES = "alternatives"  # Usually without the chosen one.
    REJECTED = "rejected"
    CONSEQUENCES = "consequences"
    LINKS = "links"


PROSE = frozenset(
    {Role.CONTEXT, Role.CHOICE, Role.SUGGESTION, Role.RATIONALE, Role.CONSEQUENCES}
    | {Role.OPTIONS, Role.COMPARISON, Role.ALTERNATIVES, Role.REJECTED}
)
_AND_MORE = r"(?: (?:and|et|und|y|of|du|de|des|del|der|for) .*)?"
_WEIGHED = r"(?:considered|evaluated|explored|possible|betrachtete|erwogene|geprufte|mogliche|untersuchte)"
_WEIGHED_AFTER = r"(?:consider\w+|evalu\w+|explored|envisage\w+|etudie\w+|analy\w+|analiz\w+|possibles)"
_OPTIONS = r"(?:options?|solutions?|approaches|choices|optionen|losungen|opciones|soluciones)"
_TURNED_DOWN = (
    r"(?:rejected|discarded|dismissed|not (?:chosen|taken|selected)|rejete\w+|ecarte\w+|non retenue\w*"
    r"|verworfene?|abgelehnte?|rechazad\w+|descartad\w+)"
)
# Of folded text. The first that matches the whole of it counts.
_PATTERNS = {
    Role.TITLE: r"title|titre|titel|titulo",
    Role.STATUS: r"(?:(?:adr|decision|current|document) )?status(?: history| and date| date)?|state"
    r"|statut|etat|zustand|entscheidungsstatus|estado|estatus|(?:statut|estado) de la decision",
    Role.DATE: r"(?:(?:decision|creation|adr|acceptance|approval|original) )?date|decided(?: on| at)?"
    r"|date (?:of (?:the )?decision|decided|accepted|approved|created|proposed)"
    r"|date de (?:la )?(?:decision|creation)"
    r"|(?:accepted|approved|proposed) (?:on|at)|created(?: on| at| date)?|(?:entscheidungs|erstellungs)?datum"
    r"|erstellt(?: am)?|fecha(?: de (?:la )?(?:decision|creacion|aprobacion))?",
    Role.UPDATED: r"(?:date )?(?:last )?(?:updated?|modified|revised)(?: on| at)?|(?:derniere )?mise a jour"
    r"|stand|(?:zuletzt )?aktualisiert|(?:ultima )?actualizacion",
    Role.METADATA: r"meta ?(?:data|donnees|daten|datos)?|(?:document |general )?info(?:rmation)?|header",
    Role.CHANGELOG: r"change ?log|(?:revision |change )?history|historique.*|historie|historial.*",
    Role.SUPERSEDED_BY: r"(?:super[sc]ee?ded|replaced|obsoleted) ?by|remplacee? par"
    r"|(?:ersetzt|abgelost) durch|(?:reemplazad|sustituid)[oa] por",
    Role.SUPERSEDES: r"super[sc]edes|replaces|obsoletes|remplace|ersetzt|(?:reemplaza|sustituye)(?: a)?",
    Role.REJECTED: rf"{_TURNED_DOWN}(?: (?:alternativ\w+|{_OPTIONS}|ideas?|designs?|ansatze)\b.*)?"
    rf"|(?:alternativ\w+|{_OPTIONS})(?: \w+){{0,3}} {_TURNED_DOWN}",
    Role.COMPARISON: r"(?:pros (?:and |y )?con(?:tra)?s|avantages et inconvenients|vor und nachteile"
    r"|ventajas y desventajas) (?:of|des|der|de) .*(?:op[tc]ion|alternativ|solution)\w*",
    Role.ALTERNATIVES: rf"(?:(?:{_WEIGHED}|other|proposed) )?alternativ(?:es?|en|as)(?: {_OPTIONS})?"
    rf"(?: {_WEIGHED_AFTER})?"
    rf"|(?:other|autres|andere|weitere|otras) (?:\w+ )?{_OPTIONS}(?: {_WEIGHED_AFTER})?",
    Role.OPTIONS: rf"{_WEIGHED} {_OPTIONS}|{_OPTIONS} {_WEIGHED_AFTER}|(?:decision )?options"
    r"|optionen|opciones",
    Role.CONTEXT: r"(?:(?:the|technical|business|decision) )?(?:context[eo]?|kontext|background|hintergrund"
    r"|problem(?: statement| description|stellung|e|a|atique)?|motivation|motivacion|antecedentes|issue"
    rf"|ausgangslage|ausgangssituation|fragestellung|root cause|trigger){_AND_MORE}|context problem.*"
    r"|(?:decision )?drivers|forces|(?:facteurs|moteurs|criteres) de (?:la )?decision"
    r"|entscheidungs(?:treiber|faktoren|kriterien)|(?:factores|impulsores|criterios) de (?:la )?decision",
    Role.CHOICE: r"(?:(?:the|our|final|architectur\w+|design|key) )?decisions?(?: s)?"
    r"(?: outcomes?| made| taken| statement| summary| details?| prise| retenue| finale?| tomada| adoptada)?"
    r"(?: (?:and|et|y) .*)?|(?:chosen|selected) (?:option|solution|approach|alternative)|outcome|resolution"
    r"|resulta(?:t|do) de (?:la )?decision|(?:option|solution) (?:choisie|retenue)|choix(?: retenu)?"
    r"|(?:getroffene )?entscheidung(?:en|sergebnis)?(?: und .*)?|ergebnis der entscheidung|beschluss"
    r"|gewahlte (?:option|losung|alternative)|decisiones|(?:opcion|solucion) (?:elegida|seleccionada)",
    Role.SUGGESTION: r"proposals?|(?:proposed|preferred|recommended|suggested) \w+|recommendations?|solution"
    r"|conclusion|design|approach|proposition|vorschlag|losung|ergebnis|propuesta|solucion(?: propuesta)?",
    Role.RATIONALE: r"(?:decision )?rationale|justification|reasoning|argument|begrundung|justificacion",
    Role.CONSEQUENCES: r"(?:(?:positive|negative|neutral|expected)s? )?(?:consequences?|implications?"
    r"|konsequenzen|auswirkungen|folgen|consecuencias|implicaciones)(?: .*)?|outcomes|impacts?|impacto"
    r"|trade ?offs",
    Role.LINKS: r"links?|references?|related(?: \w+){0,2}|see also|more information|liens.*|verweise"
    r"|referenzen|enlaces|referencias",
}
_ROLES = re.compile("|".join(f"(?P<{role.name}>{pattern})" for role, pattern in _PATTERNS.items()))
_NUMBERING = re.compile(r"^(?:(?:\d+ )+|(?:[ivx]+|[a-h]) )")
_LONGEST_LABEL = 80


def unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return letters if letters.isascii() else "".join(c for c in letters if not unicodedata.combining(c))


def folded(text: str) -> str:
    """Only its words: in lower case, and without accents, marks or emoji."""
    return " ".join(re.findall(r"[^\W_]+", unaccented(text)))


@lru_cache(maxsize=4096)
def role_of(label: str) -> Role | None:
    if len(label) > _LONGEST_LABEL:
        return None
    found = _ROLES.fullmatch(bare_label(label))
    return Role[found.lastgroup] if found and found.lastgroup else None


def bare_label(label: str) -> str:
    """Folded, and without its numbering or a remark in brackets."""
    return _NUMBERING.sub("", folded(re.sub(r"\([^()]*\)|\{#[^{}]*\}|:\w+:", " ", label)))
