"""An ensemble to a model file, and back."""

from pathlib import Path
from typing import BinaryIO

from wekaens.bridge.filters import Filters
from wekaens.bridge.jvm import JavaObject
from wekaens.bridge.models import Model
from wekaens.bridge.serialization import from_foreign_bytes, to_bytes
from wekaens.bridge.workers import Lane
from wekaens.core.errors import InputError
from wekaens.formats import model_file
from wekaens.formats.atomic import check_replaceable, replacing
from wekaens.training.ensemble import Ensemble


def write_ensemble(ensemble: Ensemble, stream: BinaryIO, lane: Lane) -> None:
    info = ensemble.info
    names = [*info.filter_names(), *(name for names in info.model_names() for name in names)]
    classifiers = [model.classifier for member in ensemble.members for model in member]
    objects = lane.map(to_bytes, [*ensemble.filters.fitted, *classifiers])
    model_file.write(stream, info, dict(zip(names, objects, strict=True)))


def read_ensemble(source: Path | BinaryIO, name: str, lane: Lane) -> Ensemble:
    info, objects = model_file.read(source, name)

    def load(entry: str, expected_class: str) -> JavaObject:
        try:
            return from_foreign_bytes(objects[entry], expected_class)
        except InputError as error:
            raise InputError(
                f"{name}: {entry} is refused: {error}. Use a model that `wekaens fit` made "
                "from Weka's own learners and filters."
            ) from error

    filters = lane.map(lambda entry: load(entry, "weka.filters.Filter"), info.filter_names())
    members = lane.map(
        lambda entries: [Model(load(entry, "weka.classifiers.Classifier")) for entry in entries],
        info.model_names(),
    )
    return Ensemble(info, members, Filters(filters))


def save_ensemble(ensemble: Ensemble, path: Path, lane: Lane) -> None:
    """The file takes its name only after it has loaded again."""
    check_replaceable(path, model_file.SIGNATURE)
    with replacing(path) as stream:
        write_ensemble(ensemble, stream, lane)
        read_ensemble(stream, str(path), lane)
