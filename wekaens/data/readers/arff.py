"""ARFF files, and KEEL's dialect. Weka parses them, after a check for what it would misread."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile

import numpy as np

from wekaens.base import limits
from wekaens.base.arrays import is_sparse
from wekaens.base.errors import InputError, counted, listing, option
from wekaens.bridge.reader import ArffParser, ArffSyntaxError
from wekaens.core.dataset import Column
from wekaens.data.cells import NOT_A_NUMBER
from wekaens.data.table import Table, multi_label_count

# Tokens as Weka sees them: commas and control characters are mere white space.
_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|[^\x00- ,'"%{{}}]+|%.*|['"{{}}]""")
# Rows that every reader splits alike, since commas alone part their values.
_PLAIN_VALUE = r"""(?:[^\x00- ,'"%{}\\]++|'[^'\\\n]++')"""
_PLAIN_ROWS = re.compile(rf"(?:{_PLAIN_VALUE}(?:,{_PLAIN_VALUE})*+(?:\n|\Z))*+")
_NOT_A_NUMBER = re.compile(NOT_A_NUMBER, re.IGNORECASE)
_MAY_HOLD_NOT_A_NUMBER = re.compile(rf"\b(?:{NOT_A_NUMBER})\b|#", re.IGNORECASE)
_TYPES = ("numeric", "real", "integer", "string", "date", "{")
_UNSPACED_RANGE = re.compile(r"^(@attribute\s+\S+\s+(?:real|integer|numeric))\[", re.IGNORECASE)
_BLOCK_CELLS = 500_000

Lines = Iterator[tuple[int, str]]


def read_arff_blocks(stream: Iterable[str]) -> Iterator[Table]:
    """The rows in blocks of bounded size, in file order."""
    lines = iter(stream)
    header, keel, read, relation = _read_header(enumerate(lines, start=1))
    first = read + 1
    try:
        parser = ArffParser(header)
    except ArffSyntaxError as error:
        place = f"Line {error.line}" if error.line else "In the header"
        raise InputError(f"{place}: {error}. Correct that declaration.") from error
    names = [column.name for column in parser.columns]
    if len(outputs := keel.get("@output", [])) > 1 or not set(outputs) <= set(names):
        raise InputError(f"@outputs names {listing(outputs)}. Name one of the attributes there.")
    inputs = {*keel.get("@input", names), *(outputs or names[-1:])}
    not_inputs = tuple(name for name in names if name not in inputs) if inputs <= set(names) else ()
    block_rows = min(max(_BLOCK_CELLS // len(parser.columns), 500), 50_000)
    is_long = False  # a short file is read sooner than pyarrow is imported
    while block := list(islice(lines, block_rows)):
        if keel:
            block = [line.replace("<null>", "?") for line in block]
        is_long = is_long or len(block) == block_rows
        table = _plain_block(parser.columns, block) if is_long else None
        if table is None:
            table = _parse_block(parser, list(enumerate(block, start=first)))
        first += len(block)
        if not is_sparse(table.values):
            table.as_typed.update({at: partial(_as_typed, block, at) for at in range(len(names))})
        if len(table):
            target = next(iter(outputs), None)
            table = replace(table, class_name=target, not_inputs=not_inputs, is_wekas=True)
            yield replace(table, multi_label=multi_label_count(relation))


def _as_typed(block: list[str], column: int) -> list[str | None]:
    rows = (_tokens(line, 0) for line in block)
    return [tokens[column].strip("'\"") for tokens in rows if tokens]


def _plain_block(columns: tuple[Column, ...], lines: list[str]) -> Table | None:
    """Read rows of finite numbers and declared labels by pyarrow, which is the quicker by far.

    Anything else gives None, and is left to Weka and to the checks of each line.
    """
    import pyarrow as pa
    import pyarrow.csv

    text = "".join(lines)
    has_texts = any(column.kind in ("string", "date") for column in columns)
    if has_texts or not _PLAIN_ROWS.fullmatch(text):
        return None
    labels = pa.dictionary(pa.int32(), pa.string())
    kinds = {str(at): labels if c.is_text else pa.float64() for at, c in enumerate(columns)}
    try:
        found = pa.csv.read_csv(
            pa.BufferReader(text.encode()),
            pa.csv.ReadOptions(column_names=list(kinds), use_threads=False, block_size=2**26),
            pa.csv.ParseOptions(quote_char="'"),
            pa.csv.ConvertOptions(
                column_types=kinds,
                null_values=["?"],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
            pa.system_memory_pool(),
        )
    except pa.ArrowInvalid:
        return None
    values = np.empty((len(found), len(columns)))
    for index, (column, chunks) in enumerate(zip(columns, found.columns, strict=True)):
        cells = chunks.combine_chunks()
        if column.is_text:
            code_of = {label: code for code, label in enumerate(column.labels)}
            codes = [code_of.get(label, np.inf) for label in cells.dictionary.to_pylist()]
            known = np.frombuffer(cells.indices.buffers()[1], np.int32, len(cells))
            values[:, index] = np.array([*codes, 0]).take(known, mode="clip")
        else:  # to_numpy would import pandas
            values[:, index] = np.frombuffer(cells.buffers()[1], float, len(cells))
        is_known = np.ones(len(cells), dtype=bool)
        if cells.null_count:
            bits = np.frombuffer(cells.buffers()[0], np.uint8)
            is_known = np.unpackbits(bits, count=len(cells), bitorder="little") > 0
        if not np.isfinite(values[is_known, index]).all():
            return None
        values[~is_known, index] = np.nan
    return Table(columns, values, np.ones(len(values)))


def _tokens(line: str, number: int) -> list[str]:
    tokens = _TOKEN.findall(line)
    if tokens and tokens[-1].startswith("%"):
        tokens.pop()
    if "'" in tokens or '"' in tokens:
        raise InputError(
            f"Line {number}: A quote is never closed. "
            "Put a value that holds an apostrophe in double quotes."
        )
    return tokens


def _read_header(lines: Lines) -> tuple[str, dict[str, list[str]], int, str]:
    """Give the header for Weka, KEEL's @inputs and @outputs, the count of lines, and @relation."""
    header: list[str] = []
    keel: dict[str, list[str]] = {}
    names: dict[str, int] = {}
    relation = ""
    for number, line in lines:
        header.append(line)
        if not relation:
            text = line.strip(", \t\n")
            if not text or text.startswith("%"):
                continue
            if not text.lower().startswith("@relation"):
                raise InputError(
                    f"Line {number}: This is not ARFF, which begins with @relation. If it is a "
                    "table, give it the ending .csv; if it is not UTF-8, use "
                    f"{option('encoding')}."
                )
            relation, header[-1] = text, "@relation data\n"  # Weka refuses a name with spaces
            continue
        header[-1] = line = _UNSPACED_RANGE.sub(r"\1 [", line)
        tokens = _tokens(line, number)
        keyword = tokens[0].lower() if tokens else ""
        if keyword == "@attribute":
            _check_declaration(line, tokens, number, names)
        elif keyword in ("@input", "@inputs", "@output", "@outputs"):
            keel[keyword.removesuffix("s")] = [token.strip("'\"") for token in tokens[1:]]
            header[-1] = "\n"
        elif keyword == "@data":
            if len(tokens) > 1:
                raise InputError(f"Line {number}: Text follows @data. Move it to the next line.")
            return "".join(header), keel, number, relation
    if not relation:
        raise InputError("The file is empty. Save the data again.")
    raise InputError(f"Line {len(header)}: The file ends with no @data line. Copy it again whole.")


def _check_declaration(line: str, tokens: list[str], number: int, names: dict[str, int]) -> None:
    if len(tokens) < 3:
        raise InputError(f"Line {number}: An @attribute needs a name and a type. Add them.")
    name, kind = tokens[1].strip("'\""), tokens[2].lower()
    place = f"Line {number}, attribute {name!r}"
    if kind == "relational":
        raise InputError(f"{place}: Relational attributes are not supported. Flatten or remove it.")
    if kind not in _TYPES:
        raise InputError(
            f"{place}: {tokens[2]!r} is not a type. Use numeric, string, date or {{labels}}, "
            "and quote a name that holds a space."
        )
    key = name if len(tokens[1]) - len(name) <= 2 else tokens[1]
    if names.setdefault(key, number) != number:
        raise InputError(f"{place}: Duplicate name, first used on line {names[key]}. Rename one.")
    limits.ATTRIBUTES.check(len(names), "The header")
    if kind == "{":
        bare = re.sub(_QUOTED, "x", line).partition("{")[2].partition("}")[0]
        spaced = [label for label in bare.split(",") if re.search(r"[^ \t][ \t]+[^ \t\n]", label)]
        if spaced and "," in bare:
            raise InputError(
                f"{place}: The label {spaced[0].strip()!r} holds a space, so Weka would read it "
                "as several. Put it in quotes, here and in the rows."
            )
        labels = Counter(t[1:-1] if t[0] in "'\"" else t for t in takewhile("}".__ne__, tokens[3:]))
        if twice := [label for label, count in labels.items() if count > 1]:
            raise InputError(f"{place}: Duplicate label {twice[0]!r}. List it once.")


def _parse_block(parser: ArffParser, block: list[tuple[int, str]]) -> Table:
    width = len(parser.columns)
    rows, non_numbers, sparse = [], Counter[str](), False
    for number, line in block:
        suspect = _MAY_HOLD_NOT_A_NUMBER.search(line)
        if (
            suspect
            or line.count(",") != width - 1
            or "'" in line
            or not _PLAIN_ROWS.fullmatch(line)
        ):
            tokens = _tokens(line, number)
            if tokens:
                cells = _check_row(tokens, width, number)
                sparse = sparse or tokens[0] == "{"
                if suspect:
                    non_numbers.update(_blank_non_numbers(tokens, cells, parser.columns))
                    line = " ".join(tokens) + "\n"
        rows.append(line)
    try:
        table = Table(*parser.parse("".join(rows) + "\n", sparse))
    except ArffSyntaxError as error:
        number, line = block[min(error.line, len(block)) - 1]
        raise InputError(_describe(error, number, line, parser.columns)) from error
    return replace(table, non_numbers=non_numbers).with_finite_values()


def _check_row(tokens: list[str], width: int, number: int) -> list[tuple[int, int]] | None:
    """Check a row's shape. For a sparse row, return its (column, token position) pairs."""
    end = len(tokens)
    if end > 3 and tokens[-1] == "}" and tokens[-3] == "{":
        _check_weight(tokens[-2], number)
        end -= 3
    if tokens[0] == "{":
        indices = tokens[1 : end - 1 : 2]
        if tokens[end - 1] != "}" or end % 2 or not all(map(str.isdecimal, indices)):
            raise InputError(
                f"Line {number}: A sparse row is {{index value, index value}}. Write decimals "
                "with a point, and quote values that hold a space."
            )
        return [(int(index), 2 * position + 2) for position, index in enumerate(indices)]
    if end != width:
        remedy = (
            "Write decimals with a point, not a comma, and quote values that hold a space or comma."
            if end > width
            else "If the file was cut short, copy it again. Separate values with commas, "
            "write ? for an empty one, and quote one that holds a %."
        )
        raise InputError(
            f"Line {number}: The row has {counted(end, 'value')} for "
            f"{counted(width, 'attribute')}. {remedy}"
        )
    return None


def _check_weight(text: str, number: int) -> None:
    try:
        valid = 0 <= float(text) <= limits.LARGEST_WEIGHT
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"Line {number}: The row weight is {text}. Use a number from 0 to 1e100.")


def _blank_non_numbers(
    tokens: list[str], cells: list[tuple[int, int]] | None, columns: tuple[Column, ...]
) -> list[str]:
    blanked = []
    for column, position in enumerate(range(len(columns))) if cells is None else cells:
        numeric = column < len(columns) and not columns[column].is_text
        if numeric and _NOT_A_NUMBER.fullmatch(tokens[position].strip("'\"")):
            blanked.append(tokens[position].strip("'\""))
            tokens[position] = "?"
    return blanked


def _describe(error: ArffSyntaxError, number: int, line: str, columns: tuple[Column, ...]) -> str:
    undeclared = "not declared" in str(error)
    culprits = [
        f", column {column.name!r}"
        for column, token in zip(columns, _tokens(line, number), strict=False)
        if token.strip("'\"") == error.token
        and error.token not in column.labels
        and column.is_text == undeclared
    ]
    place = f"Line {number}{culprits[0] if culprits and line.lstrip()[0] != '{' else ''}"
    if undeclared:
        return f"{place}: The label {error.token!r} is not declared. Add it to its @attribute."
    return f"{place}: {error}, at {error.token!r}. Correct the value, or write ? if it is missing."
