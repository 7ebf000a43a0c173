"""Figures as a Markdown table, with Glossator's ratio to the better peer."""

from collections.abc import Mapping

Results = Mapping[str, Mapping[str, float]]


def table(results: Results, targets: Mapping[str, float]) -> str:
    """Less is better, but for a rate. A target is the ratio to reach."""
    keys = dict.fromkeys(key for figures in results.values() for key in figures)
    header = ["Figure", *results, "Ratio", "Target"]
    rows = [header]
    for key in keys:
        values = [_number(figures[key]) if key in figures else "" for figures in results.values()]
        rows.append([key, *values, *_verdict(results, key, targets.get(key))])
    return markdown(rows)


def markdown(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _verdict(results: Results, key: str, target: float | None) -> tuple[str, str]:
    peers = [row[key] for name, row in results.items() if name != "glossator" and key in row]
    if target is None or not peers or "glossator" not in results:
        return "", ""
    ours = results["glossator"][key]
    ratio = ours / max(peers) if key.endswith("_per_s") else min(peers) / ours
    return f"{ratio:.2f}x", f"{target:g}x, {'met' if ratio >= target else 'missed'}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:g}"
