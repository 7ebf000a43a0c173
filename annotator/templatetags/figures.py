from django import template

from annotator.models import ModelVersion
from mlcore.evaluation.estimates import Row
from mlcore.wording import counted

register = template.Library()


@register.filter
def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


@register.filter
def whole_percent(fraction: float) -> str:
    return f"{100 * fraction:.0f}"


@register.filter
def points(change: float) -> str:
    return f"{100 * change:+.1f}".replace("-", "−") if round(change, 3) else "0.0"


@register.filter
def roughly(seconds: float) -> str:
    """No finer than a guess at the time left deserves."""
    if seconds < 55:
        return counted(max(round(seconds / 5), 1) * 5, "second")
    if seconds < 90 * 60:
        return counted(round(seconds / 60), "minute")
    return counted(round(seconds / 3600), "hour")


@register.filter
def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


@register.filter
def heat(value: float | None) -> str:
    """For the stylesheet: from 0% at 0.5 or less, to 100% at full agreement."""
    return f"{max((value or 0) - 0.5, 0) / 0.5:.0%}"


@register.filter
def row_name(row: Row) -> str:
    return row.type or ("Overall" if row.part == "overall" else f"All {row.part}")


@register.filter
def choices(version: ModelVersion) -> str:
    manifest = version.manifest
    return ", ".join([manifest.preset, *map(" ".join, manifest.advanced.chosen().items())])


@register.inclusion_tag("training/decisions.html")
def decisions(version: ModelVersion) -> dict[str, object]:
    counts = {
        "accepted": version.accepted,
        "accepted in bulk": version.bulk_accepted,
        "corrected": version.corrected,
        "rejected": version.rejected,
    }
    # Two reviewers can each overturn the one decision that both copied from the gold.
    counts = {name: max(count, 0) for name, count in counts.items()}
    total = sum(counts.values())
    shares = [(name, count, count / total) for name, count in counts.items() if total]
    return {"total": total, "shares": shares}
