from random import Random

import evaluate
import pytest
from seqeval.metrics import f1_score
from sklearn.metrics import roc_auc_score

from factmend.corruption.corruptor import corrupt
from factmend.metrics import CORRECTION_METRIC
from factmend.metrics.correction import IDCR
from factmend.metrics.report import measure
from factmend.text.rows import LabelledRow, NotChecked, Result
from factmend.text.spans import Span
from factmend.text.words import bio_tags, split_words

GOLDS = [
    LabelledRow(
        1,
        "a",
        "Ana flies to New York and she stays.",
        False,
        (Span(0, 3, type="entity"), Span(13, 21, type="entity"), Span(26, 29, type="pronoun")),
        "Ben flies to San Diego and he stays.",
    ),
    LabelledRow(2, "b", "Cy and Di left.", False, (Span(2, 9, type="entity"),), "Cy left."),
    LabelledRow(3, "c", "It rains.", True, (), "It rains."),
    LabelledRow(4, "d", "It snows.", True, (), "It snows."),
]
RESULTS = [
    Result(
        1, False, 0.9, "Ben flies to San Diego and they stays.", [Span(0, 3, type="entity"), Span(26, 29, type="noun")]
    ),
    Result(2, False, 0.6, "Cy and Di left.", [Span(3, 9, type="entity")]),
    Result(3, False, 0.7, "It pours.", [Span(3, 8, type="verb")]),
    Result(4, True, 0.1, "It snows.", []),
]


def values(results, golds):
    return {name: round(figure.value, 2) for name, figure in measure(results, golds, resamples=20).items()}


def test_figures_worked_out_by_hand():
    assert values(RESULTS, GOLDS) == {
        "balanced_accuracy": 75,
        "auc": 75,
        "errors_caught": 100,
        "false_alarms": 50,
        "span_f1_typed": 50,
        "span_f1_exact": 50,
        "span_f1_characters": round(100 * 2 * 12 / (21 + 17), 2),
        "end_to_end_accuracy": 50,
        "correction_ratio": 50,
        "correction_ratio_strict": 60,
        "idcr": 50,
        "rouge_l": round(100 * (7 / 8 + 2 / 3) / 2, 2),
        "edit_precision": 60,
        "edit_f05": 60,
        "clean_changed": 50,
    }


def test_doing_nothing_scores_25():
    assert values([Result(gold.id, True, 0, gold.summary, []) for gold in GOLDS], GOLDS)["idcr"] == 25


def test_a_row_that_was_not_checked_is_a_wrong_verdict():
    assert values([NotChecked(gold.id, "empty") for gold in GOLDS], GOLDS)["balanced_accuracy"] == 0


def test_clean_rows_alone_and_rows_without_spans_are_defined():
    assert values(RESULTS[3:], GOLDS[3:])["correction_ratio"] == 0
    assert "idcr" not in values(RESULTS[3:], [LabelledRow(4, "d", "It snows.", True)])


def test_updates_add_up_and_unequal_lists_are_refused():
    metric = IDCR()
    for result, gold in zip(RESULTS, GOLDS, strict=True):
        metric.update([result], [gold])
    assert metric.compute() == 50
    with pytest.raises(ValueError, match="zip"):
        metric.update(RESULTS[:1], GOLDS)


def test_span_f1_and_auc_agree_with_their_libraries_and_lie_in_their_intervals(demo_pairs, demo_data):
    random = Random(0)
    golds = [corrupt(parsed, demo_data.corruption, 0) for parsed in demo_pairs]
    found = [[*gold.spans[1:], *random.sample([Span(0, 2, type="entity")], nth % 2)] for nth, gold in enumerate(golds)]
    results = [Result(0, not spans, random.randint(0, 3), "", spans) for spans in found]
    figures = measure(results, golds)

    def tags(spans_by_row):
        return [bio_tags(split_words(gold.summary), spans) for gold, spans in zip(golds, spans_by_row, strict=True)]

    assert figures["span_f1_typed"].value == pytest.approx(100 * f1_score(tags(g.spans for g in golds), tags(found)))
    auc = roc_auc_score([not gold.consistent for gold in golds], [result.score for result in results])
    assert figures["auc"].value == pytest.approx(100 * auc)
    assert figures["auc"].low < figures["auc"].value < figures["auc"].high
    assert measure(results, golds) == figures


def test_the_evaluate_metric_gives_the_same_figures():
    figures = evaluate.load(CORRECTION_METRIC).compute(
        predictions=[result.corrected for result in RESULTS],
        references=[gold.corrected for gold in GOLDS],
        drafts=[gold.summary for gold in GOLDS],
        spans=[[(span.start, span.end) for span in gold.spans] for gold in GOLDS],
    )
    assert figures == {name: values(RESULTS, GOLDS)[name] for name in figures}
    assert {"correction_ratio", "idcr"} <= figures.keys()
