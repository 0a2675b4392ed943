"""Lines over time, drawn by pygal. The page's stylesheet colours them, so they follow its theme."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple
from xml.etree import ElementTree

from django.utils.safestring import SafeString

Point = tuple[float, float | None]  # A time in seconds, and a value if it was known then.

WIDTH, HEIGHT = 320, 130
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_TIME_STEPS = (
    *(count * _MINUTE for count in (1, 2, 5, 10, 15, 30)),
    *(count * _HOUR for count in (1, 2, 3, 6, 12)),
    *(count * _DAY for count in (1, 2, 4, 7, 14, 30, 60, 120, 240)),
)
_MOST_TICKS = 4
_SHORTEST_AXIS = 4 * _MINUTE
_UP_TO_DOTTED = 12
_SLOTS = 60
# pygal's own styles and scripts, which the content security policy refuses, and what only they use.
_UNUSED_TAGS = ("defs", "title", "desc", "rect")
_UNUSED_CLASSES = ("titles", "plot text-overlay", "plot tooltip-overlay")


class Line(NamedTuple):
    tone: str
    points: tuple[Point, ...]


@lru_cache(maxsize=128)
def drawn(lines: tuple[Line, ...], about: str, *, is_whole: bool) -> SafeString:
    """An inline SVG, which `about` describes. At least one point has a value."""
    import pygal  # It takes a tenth of a second, and every API call loads the routes.

    moments = [moment for line in lines for moment, _ in line.points]
    end = max(moments)
    start = min(*moments, end - _SHORTEST_AXIS)
    marks = _value_marks(max(value or 0 for line in lines for _, value in line.points), is_whole)
    chart = pygal.XY(
        **{"width": WIDTH, "height": HEIGHT, "margin": 4, "margin_top": 8, "margin_right": 22, "spacing": 6},
        **{"css": [], "js": [], "show_legend": False, "allow_interruptions": True, "truncate_label": -1},
        xrange=(0, end - start),
        range=(0, marks[-1]),
        x_labels=[{"value": tick - start, "label": label} for tick, label in _time_marks(start, end)],
        y_labels=[{"value": mark, "label": f"{mark:,g}" if mark < 1e6 else f"{mark:,.0f}"} for mark in marks],
    )
    tones = []
    for line in reversed(lines):  # The first is drawn last, on top.
        points = _thinned([(moment - start, value) for moment, value in line.points], end - start)
        if dots := list(_dots(points)):
            chart.add("", points, show_dots=False)
            chart.add("", dots, stroke=False)
            tones += [line.tone] * 2
    return _inline(chart.render(), tones, about)


def _thinned(points: list[Point], length: float) -> list[Point]:
    """No more than the eye can tell apart: the ends, the gaps, and the peak of each slot of time."""
    if len(points) <= _SLOTS:
        return points
    kept = {points[0], points[-1]}
    for _, slot in groupby(points, lambda point: (point[0] * _SLOTS // length, point[1] is None)):
        kept.add(max(slot, key=lambda point: point[1] or 0))
    return [point for point in points if point in kept]


def _dots(points: list[Point]) -> Iterator[Point]:
    """The last known value, and each that has no neighbour to draw a line to."""
    known = [index for index, (_, value) in enumerate(points) if value is not None]
    has_value = set(known)
    for index in known:
        if len(points) <= _UP_TO_DOTTED or index == known[-1] or not {index - 1, index + 1} & has_value:
            yield points[index]


def _value_marks(highest: float, is_whole: bool) -> list[float]:
    """From 0, in two or three round steps."""
    power = 10 ** math.floor(math.log10(highest / 3)) if highest > (3 if is_whole else 0.03) else 1
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 3 >= highest)
    return [step * count for count in range(max(1, math.ceil(highest / step)) + 1)]


def _time_marks(start: float, end: float) -> Iterator[tuple[float, str]]:
    step = next((step for step in _TIME_STEPS if (end - start) / step <= _MOST_TICKS), _TIME_STEPS[-1])
    for tick in range(math.ceil(start / step) * step, int(end) + 1, step):
        moment = datetime.fromtimestamp(tick, UTC)
        if tick % _DAY:
            yield tick, f"{moment:%H:%M}"
        else:
            yield tick, f"{moment:%b %Y}" if step > 60 * _DAY else f"{moment.day} {moment:%b}"


def _inline(document: bytes, tones: list[str], about: str) -> SafeString:
    root = ElementTree.fromstring(document)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    for element in list(root.iter()):
        element[:] = [child for child in element if _is_used(child)]
        if (classes := element.get("class", "")).startswith("series "):
            element.set("class", f"series {tones[int(classes.split()[1].removeprefix('serie-'))]}")
    root.attrib = {"viewBox": root.attrib["viewBox"], "class": "chart", "role": "img", "aria-label": about}
    return SafeString(ElementTree.tostring(root, encoding="unicode"))


def _is_used(element: Any) -> bool:
    return element.tag not in _UNUSED_TAGS and element.get("class") not in _UNUSED_CLASSES
