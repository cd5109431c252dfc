"""The words of a text column that move a model's answers most."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wekaens.base.arrays import Floats, Ints, column_values
from wekaens.bridge.queue import Runner
from wekaens.core.dataset import Dataset
from wekaens.model.ensemble import Ensemble
from wekaens.recipe.pool import UNSPACED

# As Weka's tokeniser parts them. In a script with no spaces, each character is a word.
_WORD = re.compile(f"[{UNSPACED}]|[^\\s.,;:'\"()?!{UNSPACED}]+")
_MOST_ROWS, _MOST_TRIED, _MOST_SHOWN, _FEWEST_ROWS = 2000, 40, 15, 2


class Word(NamedTuple):
    column: str
    text: str
    rows: int
    # The label whose probability it raises most, or the target; and by how much.
    raises: str
    effect: float


def words_that_matter(ensemble: Ensemble, data: Dataset, runner: Runner) -> list[Word]:
    """Each word that goes with the answers is taken out of its rows, to see what it did."""
    if not data.schema.has_text:
        return []
    data = data.take(np.arange(0, len(data), len(data) // _MOST_ROWS + 1))
    schema, answers, words = data.schema, ensemble.voter(runner)(data).proba, []
    for place, column in enumerate(schema.columns):
        if column.kind != "string":
            continue
        found = []
        for text, rows in _likely_words(data, place, answers):
            without = ensemble.voter(runner)(_without(data.take(rows), place, text)).proba
            effects = (answers[rows] - without).mean(axis=0)
            raised = (schema.labels or (schema.target.name,))[effects.argmax()]
            found.append(Word(column.name, text, len(rows), raised, float(effects.max())))
        found.sort(key=lambda word: -abs(word.effect) * word.rows)
        words += [word for word in found[:_MOST_SHOWN] if abs(word.effect) > 1e-12]
    return words


def _likely_words(data: Dataset, place: int, answers: Floats) -> list[tuple[str, Ints]]:
    texts, rows_of = data.schema.columns[place].labels, defaultdict(list)
    for row, code in enumerate(column_values(data.values, place)):
        for word in (
            () if np.isnan(code) else dict.fromkeys(_WORD.findall(texts[int(code)].lower()))
        ):
            rows_of[word].append(row)
    centred = answers - answers.mean(axis=0)
    words = [(word, np.array(rows)) for word, rows in rows_of.items() if len(rows) >= _FEWEST_ROWS]
    words.sort(key=lambda pair: -np.abs(centred[pair[1]].sum(axis=0)).max() / len(pair[1]) ** 0.5)
    return words[:_MOST_TRIED]


def _without(data: Dataset, place: int, word: str) -> Dataset:
    def blank(found: re.Match[str]) -> str:
        return " " if found[0].lower() == word else found[0]

    columns, used = list(data.schema.columns), set(column_values(data.values, place).tolist())
    texts = enumerate(columns[place].labels)
    labels = tuple(_WORD.sub(blank, text) if code in used else text for code, text in texts)
    columns[place] = replace(columns[place], labels=labels)
    return replace(data, schema=replace(data.schema, columns=tuple(columns)))
