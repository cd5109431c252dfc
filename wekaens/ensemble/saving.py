"""An ensemble to a model file, and back."""

from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from wekaens.bridge.filters import Filters
from wekaens.bridge.headers import contradicts
from wekaens.bridge.options import build
from wekaens.bridge.queue import Lane
from wekaens.bridge.serialization import RefusedClassError, from_foreign_bytes, to_bytes
from wekaens.core.dataset import Header
from wekaens.core.errors import InputError
from wekaens.core.predictions import Member, Selection
from wekaens.ensemble.model import Ensemble
from wekaens.ensemble.pool import Pool
from wekaens.learners.learner import FilteredModel, Model
from wekaens.learners.weka_learner import WekaLearner, WekaModel
from wekaens.store import model_file
from wekaens.store.atomic import check_replaceable, replacing


def write_ensemble(ensemble: Ensemble, stream: BinaryIO, lane: Lane) -> None:
    models = [one for member in ensemble.members for one in member]
    chains = list(dict.fromkeys(filters for filters, _ in models))
    info = ensemble.info
    if len(chains) > 1:
        info = replace(info, chain_of_model=tuple(chains.index(one.filters) for one in models))
    names = [name for names in (*info.filter_names(), *info.model_names()) for name in names]
    contents = lane.map(to_bytes, [step for chain in chains for step in chain.fitted])
    contents += lane.map(lambda one: one.model.to_bytes(), models)
    model_file.write(stream, info, dict(zip(names, contents, strict=True)))


def check_can_be_saved(pool: Pool) -> None:
    """Refuse, before any training, what could not be loaded again."""
    pool.check()
    for options in (*pool.filters, *(candidate.learner.options for candidate in pool.learners)):
        try:
            from_foreign_bytes(to_bytes(build(options)), "java.lang.Object")
        except RefusedClassError as error:
            raise _cannot_save(options) from error


def _cannot_save(subject: str) -> InputError:
    return InputError(
        f"{subject} cannot be saved, since it holds a Java class that is not on the allow-list "
        "for model files. Choose another, or compare it with `wekaens run`, which saves no model."
    )


def read_ensemble(source: Path | BinaryIO, name: str, lane: Lane) -> Ensemble:
    info, contents = model_file.read(source, name)

    def load_chain(entries: list[str]) -> Filters:
        return Filters(
            [from_foreign_bytes(contents[one], "weka.filters.Filter") for one in entries]
        )

    def load_member(pair: tuple[Member, list[str]]) -> list[Model]:
        member, entries = pair
        return [WekaLearner(member.options).load(contents[one], trusted=False) for one in entries]

    try:
        chains = lane.map(load_chain, info.filter_names())
        models = lane.map(load_member, zip(info.members, info.model_names(), strict=True))
    except InputError as error:
        raise type(error)(
            f"{name} is refused: {error}. Use a model that `wekaens fit` made."
        ) from error
    chain_of_next = iter(info.chain_of_model or [0] * sum(map(len, models)))
    members = [[FilteredModel(chains[next(chain_of_next)], m) for m in some] for some in models]
    if info.details.seal is None and lane.call(lambda: _contradicts(members[0][0], info.header)):
        raise model_file.edited(name)
    score = np.nan if info.validation_accuracy is None else info.validation_accuracy
    combiner = Selection(np.arange(len(members)), np.array(info.weights), info.vote, score)
    return Ensemble(info, members, combiner)


def _contradicts(first: FilteredModel, header: Header) -> bool:
    """A file of release 0.1 has no seal, so Weka's own objects have to tell."""
    if first.filters.fitted:
        return contradicts(first.filters.fitted[0], header)
    return isinstance(first.model, WekaModel) and contradicts(first.model.classifier, header)


def save_ensemble(ensemble: Ensemble, path: Path, lane: Lane) -> None:
    """The file takes its name only after it has loaded again."""
    check_replaceable(path, model_file.SIGNATURE)
    with replacing(path) as stream:
        write_ensemble(ensemble, stream, lane)
        try:
            read_ensemble(stream, str(path), lane)
        except RefusedClassError as error:
            raise _cannot_save("One of this model's learners or filters") from error
