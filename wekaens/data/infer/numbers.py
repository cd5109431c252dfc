"""Numbers as people write them: with either decimal mark, spaces, percent signs, or as times."""

import re
from operator import eq

from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError, option
from wekaens.data.cells import NUMBER, Cells, looks_numeric
from wekaens.data.infer import dates

# The mark in these could as well group the thousands.
DOUBTFUL = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3}|(?:\.\d{3})+)")
THOUSANDS_SPACE = re.compile(r"[+-]?[1-9]\d{0,2}(?:\s\d{3})+(?:[.,]\d*)?")
PERCENT = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+))\s?%")
_TWO_CHOICES = re.compile(r"(0|[1-9]\d?),([1-9]\d?)")
_MOST_CHOICES = 25
# As typesetters and word processors write them.
_MINUS_SIGNS = str.maketrans(
    dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{FULLWIDTH HYPHEN-MINUS}", "-")
)


def in_plain_numbers(cells: Cells, may_mix: bool) -> tuple[Cells, str]:
    """Spell percentages, times of day and numbers with spaces as any other, and say which it was.

    A column with no type yet may not mix those with plain numbers.
    """
    if cells.plain_numbers is not None:
        return cells, ""
    plain, spellings = dict[str, str](), set()
    for typed in cells.words:
        word = typed.translate(_MINUS_SIGNS)
        if found := PERCENT.fullmatch(word):
            plain[typed], spelling = f"{found[1]}e-2", "percentages"
        elif found := dates.TIME_OF_DAY.fullmatch(word):
            # With an exponent, so as to need no decimal mark.
            plain[typed] = f"{round(1000 * dates.seconds_since_midnight(found))}e-3"
            spelling = "times-of-day"
        elif THOUSANDS_SPACE.fullmatch(word):
            plain[typed], spelling = "".join(word.split()), ""
        elif looks_numeric(word) or may_mix:
            plain |= {typed: word} if word != typed and looks_numeric(word) else {}
            spelling = ""
        else:
            return cells, ""
        spellings.add(spelling)
    if len(spellings) > 1 and not may_mix:
        return cells, ""
    return (cells.respelt(plain), max(spellings)) if plain else (cells, "")


def decimal_mark(
    columns: list[Cells], separator: str | None, learnt: str | None, shown: str | None
) -> tuple[str | None, tuple[Cells, str] | None]:
    """Give the mark of these numbers, and any number that the model's own mark reads otherwise.

    `learnt` is the model's, and `shown` that of the file's earlier rows.
    """
    has_comma = any("," in "".join(cells.words) for cells in columns)
    if not has_comma and separator != ";" and "," not in (learnt, shown):
        return "." if any("." in "".join(cells.words) for cells in columns) else shown, None
    marked = [(cells, text) for cells in columns for text in _marked(cells)]
    doubtful = [pair for pair in marked if DOUBTFUL.fullmatch(pair[1])]
    commas = sum("," in text for _, text in marked) - sum("," in text for _, text in doubtful)
    if not shown and len(marked) > len(doubtful):
        shown = "," if 2 * commas > len(marked) - len(doubtful) else "."
    for cells, text in doubtful:
        is_point = "." in text
        alone = learnt or ("." if separator != ";" else None)
        alone = alone if is_point or learnt == "," else None
        if shown and alone and shown != alone:
            return shown, (cells, text)
        if not (shown := shown or alone):
            raise in_doubt(cells, text)
    return shown, None


def in_doubt(cells: Cells, text: str) -> InputError:
    as_decimal, as_thousands = option("decimal", ","), "save the numbers without separators"
    if "." in text:
        as_decimal, as_thousands = option("decimal", "."), f"use {option('decimal', ',')}"
    return cells.refuse(
        text,
        f"may have a decimal mark or a thousands separator. Use {as_decimal} for the first; for "
        f"the second, {as_thousands}.",
    )


def check_is_no_list(cells: Cells) -> None:
    """A questionnaire writes the answers 2 and 3 as a decimal comma would."""
    with_comma = [text for text in cells.words if "," in text]
    pairs = list(map(_TWO_CHOICES.fullmatch, with_comma))
    firsts, seconds = ([int(pair[side]) for pair in pairs if pair] for side in (1, 2))
    # Good evidence of a number is what no list holds: a sign, a zero after the comma, a choice
    # made twice, too many choices, or none that is small.
    is_number = len(firsts) < len(pairs) or any(map(eq, firsts, seconds))
    if pairs and not (
        is_number or len({*firsts, *seconds}) > _MOST_CHOICES or min(firsts) > _MOST_CHOICES
    ):
        raise cells.refuse(
            with_comma[0],
            f"may be a number or a list of choices. Use {option('decimal', ',')} for the first, "
            f"or name the column in {option('nominal')}.",
        )


def _marked(cells: Cells) -> list[str]:
    """Give the numbers with a point or a comma, if the column holds mostly numbers."""
    numbers = (
        cells.words if cells.plain_numbers is not None else [*filter(looks_numeric, cells.words)]
    )
    is_numeric = 2 * len(numbers) > len(cells.words)
    return [text for text in numbers if "." in text or "," in text] if is_numeric else []


def read_numbers(cells: Cells, decimal: str, is_needed: bool) -> Floats:
    if decimal == "." and cells.plain_numbers is not None:
        return cells.plain_numbers
    remedy = "Write plain numbers, with no unit or thousands separator, and ? for a missing one"
    for word in (word for word in cells.words if not NUMBER[decimal].fullmatch(word)):
        if looks_numeric(word):
            why = f" with the decimal mark {decimal!r}. Use one mark, and no thousands separator"
        else:
            why = (
                ", which the model needs here" if is_needed else ", though the column looks numeric"
            )
            why += f". {remedy}"
        other = "" if is_needed else f"; or name it in {option('nominal')} or {option('ignore')}"
        raise cells.refuse(word, f"is not a number{why}{other}.")
    plain = cells.words
    if decimal == ",":
        plain = [word.replace(".", "").replace(",", ".") for word in plain]
    return cells.spread(dict(zip(cells.words, map(float, plain), strict=True)))
