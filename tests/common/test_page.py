"""Each figure on a page is the one in the JSON result."""

import json
import re
from html import escape, unescape

from common.harness import common_check

from voxeval import compare, score
from voxeval.errors import printable
from voxeval.report.html.pages import page
from voxeval.storage import json_text

# These are drawn from the rows, which the JSON result does not hold.
FROM_THE_ROWS = ("mistakes", "curves", "reliability")
SCORE = re.compile(r"(?<![\d.])\d+\.\d{3}(?![\d%]|e[+-]\d)")


def text_of(markup):
    text = " ".join(unescape(re.sub(r"(?s)<(svg|script)\b.*?</\1>|<[^>]*>", " ", markup)).split())
    return re.sub(r"[+-]?\binf\b", "undefined", text)  # JSON has null for both


def name_of(label):
    return text_of(escape(printable(label)))


def rows_of(markup):
    return [text_of(row) for row in re.findall(r"(?s)<tr\b.*?</tr>", markup)]


def figure(value):
    return "undefined" if value is None else f"{value:z.3f}"


def with_interval(interval, n_groups):
    if interval["value"] is None or n_groups == 1:
        return figure(interval["value"])
    return f"{figure(interval['value'])} [{figure(interval['low'])}, {figure(interval['high'])}]"


def numbers_in(value):
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from numbers_in(each)
    elif isinstance(value, str):
        yield from SCORE.findall(value)
    elif isinstance(value, int | float):
        yield figure(abs(value))


def views_of(result):
    body = page(result, audio=False).partition("<main>")[2]
    sections = dict(re.findall(r'(?s)<section id="(.*?)"[^>]*>(.*?)</section>', body))
    return body, sections, json.loads(json_text(result.to_dict()))


def cells_of(card):
    """Count each class's TP, FN, FP and TN in the JSON's matrix."""
    labels, counts = card["confusion_matrix"]["labels"], card["confusion_matrix"]["counts"]
    for at, label in enumerate(labels):
        tp, true, predicted = counts[at][at], sum(counts[at]), sum(row[at] for row in counts)
        yield label, (tp, true - tp, predicted - tp, sum(map(sum, counts)) - true - predicted + tp)


def check_classes(markup, card, document):
    labels, counts = card["confusion_matrix"]["labels"], card["confusion_matrix"]["counts"]
    matrix = re.search(r'(?s)<table class="matrix.*?</table>', markup)[0]
    names = [unescape(each) for each in re.findall(r'scope="row"><span>(.*?)</span>', matrix, re.DOTALL)]
    order = [list(map(printable, labels)).index(name) for name in names]
    assert sorted(order) == list(range(len(labels)))
    assert re.findall(r"<td(?: class=.h\d.)?>([\d,]+)", matrix) == [
        f"{counts[row][column]:,}" for row in order for column in order
    ]
    panels = dict(zip(order, map(text_of, re.split(r'<div class="panel"[^>]*>', markup)[1:]), strict=True))
    found = []
    for at, (label, (tp, fn, fp, tn)) in enumerate(cells_of(card)):
        assert re.search(rf"TP {tp:,} .* FN {fn:,} .* FP {fp:,} .* TN {tn:,} ", panels[at])
        for name, size in (("recall", tp + fn), ("precision", tp + fp)):
            value, low, high = (
                figure(card["per_class"][label][name][key]) for key in ("value", "low", "high")
            )
            assert not size or f") = {value} 95% interval: {low} to {high}" in panels[at]
        found.append((tp + tn) / document["n_clips"])
        assert f"/ {document['n_clips']:,} = {figure(found[-1])}" in panels[at]
    return found


def check_detection(markup, card, _):
    tp, fn, fp, tn = dict(cells_of(card))[card["positive"]]
    assert re.findall(r'data-count="\w+">([\d,]+)', markup) == [f"{each:,}" for each in (tp, fn, fp, tn)]
    rates = re.findall(r'data-rate="[\w-]+">([\d.]+)%', markup)
    for shown, rate in zip(rates, (fn / (tp + fn), fp / (fp + tn)), strict=True):
        assert abs(float(shown) - 100 * rate) <= 0.0501


def check_tags(markup, card, _):
    assert [row.rpartition(" ")[0] for row in rows_of(markup)] == [
        f"{name_of(tag)} {figure(own['average_precision'])} {own['support']:,}"
        for tag, own in card["per_tag"].items()
    ]


def check_events(markup, card, _):
    assert rows_of(markup)[1:] == [
        f"{name_of(label)} {figure(own['f1'])} {own['support']:,} {own['found']:,} {own['false']:,}"
        for label, own in card["per_label"].items()
    ]


def check_ratings(markup, card, document):
    true, predicted = (card["ratings"][side] for side in ("true", "predicted"))
    assert f"mean {predicted['mean']:.3g} and standard deviation {predicted['deviation']:.3g}" in markup
    assert f"{true['mean']:.3g} and {true['deviation']:.3g}" in markup
    errors = {
        f"{name_of(name)} {figure(part['mean_absolute_error']['value'])} {part['n_clips']:,}"
        for name, part in document["slices"]["speaker"].items()
    }
    shown = {row.rpartition(" ")[0] for row in rows_of(markup)}
    assert shown <= errors
    assert len(shown) == min(30, len(errors))


# A check may return the figures that it worked out from the JSON's.
OWN_SECTIONS = {
    "classes": check_classes,
    "detection": check_detection,
    "tags": check_tags,
    "events": check_events,
    "ratings": check_ratings,
}


@common_check(few=3, many=1)
def test_each_figure_of_an_evaluation_is_that_of_the_json(task, examples):
    result = score(examples.table(), task=task.name, slices="speaker", metrics=[task.scoring.companion])
    body, sections, document = views_of(result)
    ((model, card),), metric, n_groups = (
        document["models"].items(),
        result.task.headline,
        document["n_groups"],
    )
    headline = card["metrics"][metric]

    tiles = [text_of(each) for each in re.findall(r'<div class="tile">(.*?)</div>', body)]
    value, low, high = (figure(headline[key]) for key in ("value", "low", "high"))
    assert tiles[0].endswith(f" {value} 95% interval: {low} to {high}")
    assert tiles[1].startswith(f"Null model {figure(document[f'null_{metric}'])} ")
    assert f" {document['n_clips']:,} {n_groups:,} " in tiles[2]
    assert rows_of(sections["score"])[1:] == [f"{model} {with_interval(headline, n_groups)}"]
    assert rows_of(sections["method"].partition("</table>")[0])[1:] == [
        f"{name} {with_interval(each, n_groups)}" for name, each in card["metrics"].items()
    ]

    slices = {name_of(name): part for name, part in document["slices"]["speaker"].items()}
    bars = re.findall(r'<tr><th scope="row">([^<]*).*?<td class="n">(.*?)</tr>', sections["slices"])
    assert len(bars) + sections["slices"].count("Not ranked") == min(30, len(slices))
    for name, figures in bars:
        part = slices[text_of(name)]
        assert text_of(figures).startswith(
            f"{with_interval(part[metric], part['n_groups'])} {part['n_clips']:,} "
        )

    (own,) = OWN_SECTIONS.keys() & sections.keys()
    derived = OWN_SECTIONS[own](sections[own], card, document) or []

    # No other score stands anywhere. A gap is the difference of two scores as they are printed.
    for column, gaps in document["slice_gaps"].items():
        for name, gap in gaps.items():
            best, worst = (document["slices"][column][gap[end]][name]["value"] for end in ("best", "worst"))
            derived.append(float(figure(best)) - float(figure(worst)))
    for name in FROM_THE_ROWS:
        body = body.replace(sections.get(name, ""), "")
    body = re.sub(r"(?s)<output>.*?</output>|are those at \S+|The predictions have mean.*?</p>", "", body)
    names = list(document["slices"]["speaker"]) + list(result.best.scorer.support())
    assert set(SCORE.findall(text_of(body))) <= set(numbers_in([document, derived, names]))


@common_check(few=1)
def test_each_figure_of_a_comparison_is_that_of_the_json(task, examples):
    body, _, document = views_of(compare(*examples.two_models(), task=task.name))
    rows = {row.partition(" ")[0]: row for row in rows_of(body)}
    for name, test in document["metrics"].items():
        assert rows[name].startswith(f"{name} {figure(test['a'])} {figure(test['b'])} ")
        ends = [abs(test[end]) for end in ("low", "high") if test[end] is not None]
        assert set(map(figure, ends)) <= set(SCORE.findall(rows[name]))
