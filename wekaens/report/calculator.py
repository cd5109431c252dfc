"""A model as one page, which answers in any browser with no network."""

import base64
import gzip
import json
from dataclasses import asdict
from pathlib import Path

from wekaens.base.errors import InputError, counted, listing, option, unknown
from wekaens.bridge.jvm import java_errors
from wekaens.bridge.queue import Runner
from wekaens.core.dataset import Schema
from wekaens.core.plain import untranslatable
from wekaens.data.cells import NUMBER, SPELT_GAP
from wekaens.data.infer import dates, numbers
from wekaens.model.ensemble import Ensemble
from wekaens.model.intervals import margin_rule, other_rules
from wekaens.model.predicting import answer_columns
from wekaens.model.probes import probes
from wekaens.options.verbs import ExportOptions
from wekaens.report.estimates import estimate_sentences
from wekaens.store.atomic import check_replaceable, write_bytes
from wekaens.store.model_details import Details
from wekaens.store.model_file import ModelInfo

_SIGNATURE = b'content="wekaens calculator"'
_LEVEL, _FEWEST_RESIDUALS = 0.9, 10


def write_calculator(ensemble: Ensemble, path: Path, asked: ExportOptions, runner: Runner) -> None:
    check_replaceable(path, _SIGNATURE)
    if any(layer.beyond_weka for layer in ensemble.combiner.layers()):
        raise untranslatable(f"the method {ensemble.info.method}")
    if ensemble.info.schema.has_text:
        raise untranslatable("a model that reads text")
    if keys := [
        name
        for name in ensemble.info.schema.label_keys
        if name not in (*asked.keep, *ensemble.info.recipe.keep)
    ]:
        raise InputError(
            f"The page would list every value of {listing(keys)}, and what the model answers for "
            f"each. If those may be shown, add {option('keep', ','.join(keys))}. Otherwise fit "
            f"again with {option('ignore', ','.join(keys))}."
        )
    described = runner.call(lambda: _members(ensemble)) | _about(ensemble)
    described |= _reading(ensemble.info.schema) | _form(ensemble.info, asked)
    described["probes"] = probes(ensemble, runner)
    # Users' text reaches the page only through this, and so can never be taken for markup.
    packed = gzip.compress(json.dumps(described, separators=(",", ":")).encode(), 6, mtime=0)
    page, *scripts = (
        Path(__file__).with_name(f"calculator{part}").read_text(encoding="utf-8")
        for part in (".html", "_model.js", "_cells.js", "_file.js", "_form.js")
    )
    script = "\n".join([f'const PACKED = "{base64.b64encode(packed).decode()}";', *scripts])
    write_bytes(path, page.replace("/* script */", script).encode())


def _members(ensemble: Ensemble) -> dict[str, object]:
    schema = ensemble.info.schema
    chains = list(dict.fromkeys(filters for member in ensemble.members for filters, _ in member))
    with java_errors("Exporting"):
        made = {one: one.plain_steps(schema.class_index, len(schema.columns)) for one in chains}
        members = [
            [
                (chains.index(chain), model.plain_steps(*made[chain][1:], len(schema.labels) or 1))
                for chain, model in member
            ]
            for member in ensemble.members
        ]
    return {"chains": [made[chain][0] for chain in chains], "members": members}


def _about(ensemble: Ensemble) -> dict[str, object]:
    info, schema = ensemble.info, ensemble.info.schema
    interval = _interval(info.details)
    return {
        "weights": (ensemble.combiner.weights / ensemble.combiner.weights.min()).tolist(),
        "vote": info.vote,
        "threshold": ensemble.combiner.cut(),
        "positive": schema.positive_index,
        "interval": interval,
        "target": schema.class_index,
        "answers": [column.name for column in answer_columns(schema, bool(interval))],
    }


def _reading(schema: Schema) -> dict[str, object]:
    """The table's conventions, and the very patterns by which `predict` reads a cell."""
    patterns = {
        **NUMBER,
        "gap": SPELT_GAP,
        "doubtful": numbers.DOUBTFUL,
        "spaced": numbers.THOUSANDS_SPACE,
        "percent": numbers.PERCENT,
        "clock": dates.TIME_OF_DAY,
        "zoned": dates.ZONED_TIME,
    }
    return asdict(schema.conventions) | {
        "patterns": {name: one.pattern for name, one in patterns.items()},
        "spellings": [(one.pattern, order) for one, order in dates.SPELLINGS],
        "months": dates.MONTHS,
    }


def _form(info: ModelInfo, asked: ExportOptions) -> dict[str, object]:
    schema, ranges = info.schema, info.details.profile.ranges if info.details.profile else {}
    names = [column.name for column in schema.columns]
    for name in {*asked.labels, *asked.units} - set(names):
        raise unknown("column", name, names)
    columns = [
        vars(column)
        | {
            "title": asked.labels.get(name, name),
            "unit": asked.units.get(name, ""),
            "range": ranges.get(name),
            "isEmpty": name in schema.empty_columns,
            "isKey": name in schema.label_keys,
            "known": schema.key_values or None if name == schema.key_column else None,
        }
        for name, column in zip(names, schema.columns, strict=True)
    ]
    made = f"This model learnt from {counted(info.rows, 'row')}, by the method {info.method}."
    return {
        "columns": columns,
        "title": asked.title or f"Predict {columns[schema.class_index]['title']}",
        "description": asked.description,
        "about": [made, *estimate_sentences(info)],
    }


def _interval(details: Details) -> dict[str, object] | None:
    if len(details.estimate.errors.residuals) < _FEWEST_RESIDUALS:
        return None
    times, line = margin_rule(details.estimate.errors, _LEVEL, None)
    cases = [
        {"column": one.column, "isTime": one.question == "later time", "end": one.end}
        | {"digits": one.digits, "times": own_times, "line": own_line}
        for one, own_times, own_line in other_rules(details, _LEVEL)
    ]
    return {"level": _LEVEL, "times": times, "line": line, "cases": cases}
