"""An ensemble to a model file, and back."""

import io
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from pydantic import TypeAdapter

from wekaens.base.errors import InputError
from wekaens.bridge.classifiers import CLASSIFIER
from wekaens.bridge.filters import Filters
from wekaens.bridge.jvm import JavaObject
from wekaens.bridge.packages import required
from wekaens.bridge.queue import Runner
from wekaens.bridge.serialization import (
    RefusedClassError,
    from_foreign_bytes,
    from_own_bytes,
    to_bytes,
)
from wekaens.core.combiner import Combiner
from wekaens.core.derived import Derived
from wekaens.core.predictions import Member, Selection
from wekaens.learners import python_learner
from wekaens.learners.learner import FilteredModel, Model
from wekaens.learners.weka_learner import WekaModel, cannot_save, check_allowed
from wekaens.model.ensemble import Ensemble
from wekaens.recipe.pool import Pool
from wekaens.selection.catalogue import COMBINERS, make_selector, name_of, selector_parameters
from wekaens.store import model_file
from wekaens.store.atomic import check_replaceable, replacing
from wekaens.store.model_file import ModelInfo

_DERIVED = TypeAdapter(tuple[Derived, ...])


def write_ensemble(
    ensemble: Ensemble, stream: BinaryIO, runner: Runner, in_pickle: bool = False
) -> None:
    models = [model for member in ensemble.members for model in member]
    chains = list(dict.fromkeys(filters for filters, _ in models))
    info = with_combiners(ensemble.info, ensemble.combiner)
    if len(chains) > 1:
        info = replace(info, chain_of_model=tuple(chains.index(model.filters) for model in models))
    info = replace(info, has_derived=any(chain.derived for chain in chains))
    names = [name for names in (*info.filter_names(), *info.model_names()) for name in names]
    runner.map(Filters.forget_last_row, chains)
    contents = runner.map(to_bytes, [step for chain in chains for step in chain.fitted])
    contents += runner.map(
        lambda one: ensemble.serialised.get(one.model) or one.model.to_bytes(not in_pickle), models
    )
    entries = dict(zip(names, contents, strict=True))
    for entry, chain in zip(info.derived_names(), chains, strict=False):
        entries[entry] = _DERIVED.dump_json(chain.derived)
    for step, arrays in zip(_steps(ensemble.combiner), info.array_names(), strict=True):
        for key, entry in arrays.items():
            np.save(buffer := io.BytesIO(), step.state()[key], allow_pickle=False)
            entries[entry] = buffer.getvalue()
    model_file.write(stream, info, entries)


def _steps(combiner: Combiner) -> list[Combiner]:
    """Those that members, weights and vote do not describe."""
    return [step for step in combiner.layers() if type(step) is not Selection]


def with_combiners(info: ModelInfo, combiner: Combiner) -> ModelInfo:
    described = []
    for step in _steps(combiner):
        if COMBINERS.get(getattr(step, "kind", "")) is not type(step):
            raise InputError(
                f"A {type(step).__name__} cannot be saved. Return predictions.choose()."
            )
        arrays = [key for key, value in step.state().items() if isinstance(value, np.ndarray)]
        plain = {key: value for key, value in step.state().items() if key not in arrays}
        if "selector" in plain:
            plain["selector"] = [name_of(plain["selector"]), selector_parameters(plain["selector"])]
        described.append(model_file.Step(step.kind, arrays, plain))
    return replace(info, combiners=tuple(described))


def _combiner(info: ModelInfo, contents: dict[str, bytes], name: str) -> Combiner:
    score = np.nan if info.validation_accuracy is None else info.validation_accuracy
    members = np.arange(len(info.members))
    combiner: Combiner = Selection(members, np.array(info.weights), info.vote, score)
    for step, entries in zip(info.combiners, info.array_names(), strict=True):
        try:
            arrays = {key: np.load(io.BytesIO(contents[entry])) for key, entry in entries.items()}
            state = step.values | arrays
            if "selector" in state:
                use, parameters = state["selector"]
                state["selector"] = make_selector(use, parameters, Path())
            combiner = COMBINERS[step.kind].restored(combiner, state)
        except (KeyError, TypeError) as error:
            raise model_file.edited(name) from error
    return combiner


def check_can_be_saved(pool: Pool) -> None:
    """Refuse, before any training, what could not be loaded again."""
    pool.check()
    for options in pool.filters:
        check_allowed(options)
    for candidate in pool.learners:
        candidate.learner.check_can_be_saved()


def read_ensemble(
    source: Path | BinaryIO, name: str, runner: Runner, in_pickle: bool = False
) -> Ensemble:
    """A pickle can already run any code, so the allow-lists do not apply to a model in one."""
    info, contents = model_file.read(source, name)

    more = [one for package in required(info.packages, name) for one in package.classes]

    def load_java(entry: str, expected_class: str) -> JavaObject:
        if in_pickle:
            return from_own_bytes(contents[entry])
        return from_foreign_bytes(contents[entry], expected_class, more)

    def load_chain(entries: list[str]) -> Filters:
        return Filters([load_java(entry, "weka.filters.Filter") for entry in entries])

    def load_member(pair: tuple[Member, list[str]]) -> list[Model]:
        member, entries = pair
        if member.options.startswith(python_learner.PREFIX):
            load = python_learner.from_pickle if in_pickle else python_learner.from_file
            return [load(contents[entry]) for entry in entries]
        return [WekaModel(load_java(entry, CLASSIFIER)) for entry in entries]

    try:
        chains = runner.map(load_chain, info.filter_names())
        models = runner.map(load_member, zip(info.members, info.model_names(), strict=True))
    except InputError as error:
        raise type(error)(
            f"{name} is refused: {error}. Use a model that `wekaens fit` made."
        ) from error
    for place, entry in enumerate(info.derived_names()):
        chains[place] = chains[place].then(_DERIVED.validate_json(contents[entry]))
    chain_of_next = iter(info.chain_of_model or [0] * sum(map(len, models)))
    members = [[FilteredModel(chains[next(chain_of_next)], m) for m in some] for some in models]
    return Ensemble(info, members, _combiner(info, contents, name))


def save_ensemble(ensemble: Ensemble, path: Path, runner: Runner) -> ModelInfo:
    """The file takes its name only after it has loaded again. Returns what it then says."""
    check_replaceable(path, model_file.SIGNATURE)
    with replacing(path) as stream:
        write_ensemble(ensemble, stream, runner)
        try:
            return read_ensemble(stream, str(path), runner).info
        except RefusedClassError as error:
            raise cannot_save("One of this model's learners or filters") from error
