"""The figures of an evaluation, for reading in a terminal."""

from collections.abc import Iterator
from typing import Any

from stepchem.evaluation.statistics import TOP


def format_summary(summary: dict[str, Any]) -> str:
    """Lay out what `summarise` returned."""
    sections = _accuracy(summary), _edits(summary), _probabilities(summary)
    return "\n\n".join(filter(None, ("\n".join(section) for section in sections)))


def _accuracy(summary: dict[str, Any]) -> Iterator[str]:
    yield f"Records: {summary['n']:,}. Failed, and counted as wrong: {summary['failed']:,}."
    yield ""
    yield f"{'':7}{'right (95% interval)':26}ignoring stereochemistry"
    for k in TOP:
        strict, flat = (_with_interval(s, k) for s in (summary, summary["without_stereo"]))
        yield f"top-{k}  {strict:26}{flat}"


def _edits(summary: dict[str, Any]) -> Iterator[str]:
    if not summary["mapped"]:
        yield "No record has usable atom maps, so edits are not scored."
        return
    limits = summary["limits"]
    yield f"Records with usable atom maps: {summary['mapped']:,}"
    yield f"  first prediction has exactly the recorded edits: {summary['exact_edits']:.1%}"
    yield f"  no bond edit: {summary['no_edit']:,}"
    yield (
        f"  beyond the model's {limits['edits']} edits or {limits['atoms']} reacting atoms: "
        f"{summary['beyond_limits']:,}"
    )
    yield ""
    yield f"edits  records  {'top-1 (95% interval)':24} top-5"
    for edits, group in summary["by_edits"].items():
        yield f"{edits:>5}{group['n']:9,}  {_with_interval(group, 1):24}{group['top5']:6.1%}"


def _probabilities(summary: dict[str, Any]) -> Iterator[str]:
    if summary["calibration_error"] is None:
        return
    yield f"Expected calibration error of the first product: {summary['calibration_error']:.3f}"
    yield ""
    yield "probability  records  coverage   top-1"
    for row in summary["coverage"]:
        top1 = "-" if row["top1"] is None else f"{row['top1']:.1%}"
        yield f"    >= {row['threshold']:.2f}{row['n']:9,}{row['coverage']:10.1%}{top1:>8}"


def _with_interval(figures: dict[str, Any], k: int) -> str:
    low, high = figures["interval95"][f"top{k}"]
    return f"{figures[f'top{k}']:6.1%} ({100 * low:.1f} to {100 * high:.1f})"
