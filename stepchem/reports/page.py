"""One HTML page with no script and no outside file, so that it can be mailed or archived."""

from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import islice
from typing import TextIO

from rdkit import rdBase

from stepchem.errors import RecordError
from stepchem.parallel import chunked, ordered_map
from stepchem.reports.entry import Entry, percent
from stepchem.reports.figures import mixture_figure, product_figures
from stepchem.reports.steps import Step, describe_steps, mapped_sides
from stepchem.reports.terminal import printable, table_block

_RECORDS_PER_FOLD = 500
_UNSURE = 0.5
_STEPS_WITH_RULES = 16


def write_page(
    entries: Iterable[Entry], stream: TextIO, products: int, title: str, drawn: int
) -> None:
    """Draw the first `drawn` entries, and list the rest as text in closed folds.

    A browser lays out neither closed folds nor cards that are off screen, so a large page opens
    quickly; its search still reaches them.
    """
    counts: Counter[str] = Counter()

    def counted() -> Iterator[Entry]:
        for entry in entries:
            counts[_verdict(entry)] += 1
            yield entry

    remaining = counted()
    stream.write(_head(title, products))
    stream.writelines(ordered_map(_cards, chunked(islice(remaining, drawn), 8)))
    for position, fold in enumerate(ordered_map(_fold, chunked(remaining, _RECORDS_PER_FOLD))):
        if position == 0:
            stream.write(
                f"<h2>After the first {drawn:,} records</h2>"
                "<p class=note>These are listed without drawings; <code>--draw</code> sets the "
                "number.</p>"
            )
        stream.write(fold)
    # The counts are known only now; the style sheet moves them to the top.
    stream.write(f"</main>{_header(title, counts)}</body></html>\n")


def _verdict(entry: Entry) -> str:
    if entry.error is not None:
        return "failed"
    return "unsure" if entry.predictions[0].probability < _UNSURE else "likely"


def _head(title: str, products: int) -> str:
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    for n in range(1, products + 1):
        style += f"article:has(.p{n} input:checked) .r{n}{{display:revert}}\n"
    for n in range(1, _STEPS_WITH_RULES):
        later = f".step:not({','.join(f'.s{earlier}' for earlier in range(1, n + 1))})"
        style += f"article:has(li:nth-child({n}):is(:hover,:focus)) {later}{{opacity:0}}\n"
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"<title>{_text(title)}</title><style>{style}</style></head><body><main>\n"
    )


def _header(title: str, counts: Counter[str]) -> str:
    choices = {
        "all": (counts.total(), "All"),
        "likely": (counts["likely"], f"First product at {_UNSURE:.0%} or more"),
        "unsure": (counts["unsure"], f"Under {_UNSURE:.0%}"),
        "failed": (counts["failed"], "Failed"),
    }
    filters = "".join(
        f'<label><input type="radio" name="show" id="show-{key}"{" checked" * (key == "all")}>'
        f"{label} <b>{count:,}</b></label>"
        for key, (count, label) in choices.items()
        if count
    )
    return (
        f"<header><h1>{_text(title)}</h1><nav>{filters}</nav>"
        '<p class="note">Choose a product to see its steps, and point at a step to stop there. '
        "Steps are the model's bond edits, not a mechanism.</p></header>"
    )


def _cards(entries: list[Entry]) -> str:
    with rdBase.BlockLogs():
        return "".join(map(_card, entries))


def _card(entry: Entry) -> str:
    record = entry.record
    columns = "".join(
        f"<div><dt>{_text(name)}</dt><dd>{_text(value)}</dd></div>"
        for name, value in record.columns.items()
        if value
    )
    if entry.error is not None:
        body = f'<p class="error">{_text(entry.error)}</p>'
    else:
        try:
            body = _outcome(entry)
        except (RecordError, ValueError, RuntimeError):  # what RDKit cannot draw is still reported
            body = f"<pre>{escape(table_block(entry))}</pre>"
    return (
        f'<article id="line-{record.line}" class="{_verdict(entry)}"><div class="source">'
        f'<a href="#line-{record.line}">Line {record.line}</a><code>{_text(record.text)}</code>'
        f"<dl>{columns}</dl></div>{body}</article>\n"
    )


def _outcome(entry: Entry) -> str:
    predictions, line = entry.predictions, entry.record.line
    routes = describe_steps(predictions)
    chosen, details, choices = "", "", ""
    for rank, (prediction, steps) in enumerate(zip(predictions, routes, strict=True), 1):
        small, large = product_figures(mapped_sides(prediction)[1], steps, f"p{line}-{rank}")
        chosen += f'<div class="route r{rank}">{large}</div>'
        details += (
            f'<div class="route r{rank}"><ol>{"".join(map(_step, steps))}</ol>'
            f"<details><summary>Mapped reaction</summary>"
            f"<code>{_text(prediction.mapped_reaction)}</code></details></div>"
        )
        choices += (
            f'<label class="p{rank}"><input type="radio" name="line-{line}"'
            f'{" checked" * (rank == 1)}><span class="score"><i>{rank}</i>'
            f'<meter value="{prediction.probability:.3f}"></meter>'
            f"<b>{_text(percent(prediction.probability))}</b></span>"
            f"{small}<code>{_text(prediction.product)}</code></label>"
        )
    mixture = mixture_figure(mapped_sides(predictions[0])[0], routes)
    return (
        f'<figure><div>{mixture}</div><div class="arrow"></div>{chosen}</figure>'
        f'{details}<div class="products">{choices}</div>'
    )


def _step(step: Step) -> str:
    return f'<li class="{step.kind}" tabindex="0">{_text(step.text)}</li>'


def _fold(entries: list[Entry]) -> str:
    failed = sum(entry.error is not None for entry in entries)
    summary = f"Lines {entries[0].record.line:,} to {entries[-1].record.line:,}"
    blocks = "".join(
        f'<pre class="{_verdict(entry)}">{escape(table_block(entry))}</pre>' for entry in entries
    )
    note = f" ({failed} failed)" if failed else ""
    return f'<details class="fold"><summary>{summary}{note}</summary>{blocks}</details>\n'


def _text(text: str) -> str:
    return escape(printable(text))
