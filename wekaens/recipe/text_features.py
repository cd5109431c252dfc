"""The filters that turn text columns into features."""

import re

from wekaens.core.dataset import Column, Header

# A prefix keeps a word from taking the name of a column.
_WORDS = "weka.filters.unsupervised.attribute.StringToWordVector -L -P word:"
_CHARACTERS = (
    "weka.filters.unsupervised.attribute.StringToWordVector -L -P characters: -R {columns} "
    '-tokenizer "weka.core.tokenizers.CharacterNGramTokenizer -min 1 -max 2"'
)
# Thai and Lao, Japanese, and Chinese.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_LONGEST_WORD, _SAMPLE = 4, 1000


def text_filters(header: Header) -> list[str]:
    texts = [(at, one) for at, one in enumerate(header.columns, start=1) if one.kind == "string"]
    unspaced = [str(at) for at, column in texts if _has_no_spaces(column)]
    filters = [_CHARACTERS.format(columns=",".join(unspaced))] if unspaced else []
    return filters if len(unspaced) == len(texts) else [*filters, _WORDS]


def _has_no_spaces(column: Column) -> bool:
    """Is much of it in such a script, in runs that are too long for words?"""
    runs = [run for text in column.labels[:_SAMPLE] for run in text.split()]
    in_script = [len(_UNSPACED.findall(run)) for run in runs]
    return 4 * sum(count for count in in_script if count > _LONGEST_WORD) > sum(map(len, runs))
