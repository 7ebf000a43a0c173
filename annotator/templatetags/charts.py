"""Small charts as inline SVG. The stylesheet colours them, so they follow the theme."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django import template

from annotator.models import ModelVersion
from mlcore.evaluation.scoring import Interval
from mlcore.networks.losses import POINTS

register = template.Library()

_LEFT, _TOP, _RIGHT, _BOTTOM = 38, 8, 14, 22
_TONES = 7


@dataclass(frozen=True)
class Frame:
    """Both axes start at zero."""

    width: int
    height: int
    most_x: float
    most_y: float

    def x(self, value: float) -> float:
        return round(_LEFT + value / self.most_x * (self.width - _LEFT - _RIGHT), 1)

    def y(self, value: float) -> float:
        return round(_TOP + (1 - value / self.most_y) * (self.height - _TOP - _BOTTOM), 1)

    def path(self, points: Iterable[tuple[float, float]]) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in points)

    def axes(self, xs: Iterable[tuple[float, str]], ys: Iterable[float]) -> dict[str, Any]:
        return {
            "frame": self,
            "left": _LEFT,
            "right": self.width - _RIGHT,
            "xs": [(self.x(value), label) for value, label in xs],
            "ys": [(self.y(value), f"{value:g}") for value in ys],
        }


def ticks(most: float, steps: int) -> list[float]:
    """Round numbers from zero, the last of which reaches `most`."""
    most = most if most > 0 else 1
    unit = 10 ** math.floor(math.log10(most / steps))
    step = next(size * unit for size in (1, 2, 5, 10) if size * unit * steps >= most)
    return [n * step for n in range(math.ceil(most / step) + 1)]


@register.inclusion_tag("training/loss_curves.html")
def loss_curves(curves: Sequence[dict[str, Any]]) -> dict[str, Any]:
    charts = []
    for name in dict.fromkeys(curve["name"] for curve in curves):
        if own := [curve for curve in curves if curve["name"] == name and curve["losses"]]:
            ys = ticks(max(max(curve["losses"]) for curve in own), 3)
            frame = Frame(240, 120, POINTS, ys[-1])
            lines = [(one["twin"], frame.path(enumerate(one["losses"], 1))) for one in own]
            axes = frame.axes([(0, "start"), (POINTS, "end")], ys)
            charts.append({"name": name, "lines": lines, "last": own[0]["losses"][-1], **axes})
    return {"charts": charts}


@register.inclusion_tag("training/learning_curve.html")
def learning_curve(versions: Sequence[ModelVersion], live: ModelVersion) -> dict[str, Any]:
    """`versions` come newest first. Only those of one recipe show what more gold does."""
    if not versions:
        return {}
    like = versions[0] if live is None or live.uploaded else live
    choices = like.manifest.preset, like.manifest.advanced
    by_size = {
        one.manifest.trained_on: one
        for one in reversed(versions)
        if (one.manifest.preset, one.manifest.advanced) == choices and one.manifest.scores
    }
    if len(by_size) < 2:
        return {"like": like}
    xs = ticks(max(by_size), 6)
    frame = Frame(700, 220, xs[-1], 100)
    series = []
    for shift, part in enumerate(("spans", "relations")):
        marks = []
        for size, version in sorted(by_size.items()):
            counts = getattr(version.manifest.scores, part)
            if counts.support:
                ends = version.manifest.intervals.get(part, ())
                marks.append(
                    {
                        "version": version,
                        "f1": counts.f1,
                        # Apart, so that the two whiskers of a version do not hide each other.
                        "x": frame.x(size) + 4 * shift - 2,
                        "y": frame.y(100 * counts.f1),
                        "whisker": [frame.y(100 * end) for end in ends],
                    }
                )
        series += [(part, marks)] if marks else []
    axes = frame.axes([(x, f"{x:,.0f}") for x in xs], range(0, 101, 25))
    return {"like": like, "series": series, "chart": axes}


@register.inclusion_tag("teams/days.html")
def day_columns(days: Mapping[date, Counter[str]], people: Sequence[Any]) -> dict[str, Any]:
    """A stack for each day. The first few people get a colour each, and the rest share one."""
    tones = {one.name: min(number, _TONES) for number, one in enumerate(people)}
    ys = ticks(max(max(own.total() for own in days.values()), 4), 4)
    frame = Frame(700, 190, len(days), ys[-1])
    blocks = []
    for index, (day, own) in enumerate(days.items()):
        below = 0
        for name, count in sorted(own.items(), key=lambda pair: tones[pair[0]]):
            top = frame.y(below + count)
            place = {"x": frame.x(index + 0.12), "y": top, "height": round(frame.y(below) - top, 1)}
            blocks.append(place | {"tone": tones[name], "day": day, "name": name, "count": count})
            below += count
    xs = [(n + 0.5, f"{day.day} {day:%b}") for n, day in enumerate(days) if n % 5 == 4]
    legend = [*list(tones)[:_TONES], *(["Others"] if len(tones) > _TONES else [])]
    width = round(frame.x(0.76) - frame.x(0), 1)
    return {"chart": frame.axes(xs, ys), "blocks": blocks, "width": width, "legend": legend}


@register.inclusion_tag("teams/bars.html")
def bars(rows: Sequence[tuple[Any, ...]]) -> dict[str, Any]:
    """Each row is a name, a count, and perhaps a colour."""
    most = max((row[1] for row in rows), default=0) or 1
    return {"rows": [(*row[:2], f"{100 * row[1] / most:.1f}", "".join(row[2:])) for row in rows]}


@register.inclusion_tag("training/whisker.html")
def whisker(value: float, interval: Interval | None, reach: float = 0) -> dict[str, Any]:
    """On a scale from 0 to 1 or, for a difference, from -`reach` to `reach`."""

    def place(number: float) -> str:
        return f"{100 * (0.5 + number / reach / 2 if reach else number):.1f}%"

    return {"at": place(value), "ends": [place(end) for end in interval or ()], "zero": bool(reach)}
