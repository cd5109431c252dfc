"""The model file: a zip of a readable manifest and the chosen Weka models. No pickle."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from wekaens.base import limits
from wekaens.base.errors import InputError
from wekaens.base.parameters import Count, Positive, Vote, Whole, checked
from wekaens.base.seeds import key_of
from wekaens.core.dataset import Schema
from wekaens.core.left_out import LeftOut
from wekaens.core.predictions import Member
from wekaens.options.recipe import Recipe
from wekaens.store import migrate
from wekaens.store.model_details import Details
from wekaens.store.versions import check_format

FORMAT = 5
SIGNATURE = b"wekaens model"
_MANIFEST, _DETAILS = "manifest.json", "details.json"
_MOST_MANIFEST_BYTES = 2**28


@dataclass(frozen=True)
class Step:
    """A combiner's plain values, and the names of its arrays, which are entries of their own."""

    kind: str
    arrays: list[str]
    values: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """All about a model but its Java objects."""

    method: str
    parameters: dict[str, Any]
    recipe: Recipe
    members: tuple[Member, ...]
    weights: tuple[Positive, ...]
    vote: Vote
    filters: tuple[str, ...]
    # In regression the RMSE. Optimistic, since selection used those rows. None for one learner.
    validation_accuracy: float | None
    left_out: tuple[LeftOut, ...]
    block_rows: Count
    rows: int
    data_digest: str
    versions: dict[str, str]
    schema: Schema
    # The labels as a Python user gave them, in the schema's order.
    classes: tuple[bool | int | float | str, ...] | None = None
    # Where filters were fitted fold by fold: for each model in turn, the chain before it.
    chain_of_model: tuple[Whole, ...] | None = None
    # Whether each chain has an entry with the columns that are derived after its filters.
    has_derived: bool = False
    # Where there is more than a vote with fixed weights: its steps, from the innermost out.
    combiners: tuple[Step, ...] = ()
    # The add-on packages that it needs, each with its version.
    packages: dict[str, str] = field(default_factory=dict)
    details: Details = field(default_factory=Details)

    def __post_init__(self) -> None:
        if not 0 < len(self.weights) == len(self.members):
            raise ValueError("members and weights differ in number")
        if not 0 <= self.schema.class_index < len(self.schema.columns):
            raise ValueError("the class is not one of the columns")
        if self.classes is not None and len(self.classes) != len(self.schema.labels):
            raise ValueError("classes and labels differ in number")
        models, chains = sum(member.models for member in self.members), self.chain_of_model
        if chains is not None and (len(chains) != models or max(chains) >= models):
            raise ValueError("models and their filters differ in number")

    def model_names(self) -> list[list[str]]:
        return [
            [f"members/{place}-{index}.model" for index in range(member.models)]
            for place, member in enumerate(self.members)
        ]

    def array_names(self) -> list[dict[str, str]]:
        """For each combiner, the entry of each of its arrays."""
        return [
            {name: f"combiners/{step}-{name}.npy" for name in combiner.arrays}
            for step, combiner in enumerate(self.combiners)
        ]

    def derived_names(self) -> list[str]:
        chains = len(self.filter_names()) if self.has_derived else 0
        return [f"filters/{chain}-derived.json" for chain in range(chains)]

    def filter_names(self) -> list[list[str]]:
        """For each chain."""
        steps = range(len(self.filters))
        if self.chain_of_model is None:
            return [[f"filters/{step}.filter" for step in steps]]
        chains = range(max(self.chain_of_model) + 1)
        return [[f"filters/{chain}-{step}.filter" for step in steps] for chain in chains]


def edited(name: str) -> InputError:
    return InputError(
        f"{name} has a manifest that does not match its models, as after an edit. "
        "Use the file as it was saved, or fit again."
    )


def write(stream: BinaryIO, info: ModelInfo, objects: Mapping[str, bytes]) -> None:
    """The seal is a digest of the manifest and the details, and so of every other checksum."""
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in objects.items()}
    fields = {"format": FORMAT, **asdict(info), "checksums": checksums}
    manifest = json.loads(json.dumps(fields, default=repr))  # as reading will give it back
    manifest["seal"] = key_of(manifest)
    details = manifest.pop("details")
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.comment = SIGNATURE
        for name, fields in ((_MANIFEST, manifest), (_DETAILS, details)):
            archive.writestr(name, json.dumps(fields, indent=1, ensure_ascii=False))
        for name, data in objects.items():
            archive.writestr(name, data)


def read(source: Path | BinaryIO, name: str) -> tuple[ModelInfo, dict[str, bytes]]:
    """The manifest, and each Java object's bytes once its checksum has passed."""
    try:
        with zipfile.ZipFile(source) as archive:
            return _contents(archive, name)
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{name}: {error.strerror}. Check the path.") from error
    except _DAMAGE as error:
        if isinstance(source, Path) and source.suffix.lower() == ".model":
            with source.open("rb") as stream:
                if stream.read(2) == b"\xac\xed":  # as every serialised Java object begins
                    raise InputError(
                        f"{name} is a model of Weka's own. Open it in Weka, make it smaller with "
                        "`wekaens prune`, or give its option string to `wekaens fit --method`."
                    ) from error
        raise InputError(
            f"{name} is damaged, or is not a wekaens model file ({error}). "
            "Copy it again, or make one with `wekaens fit`."
        ) from error


def _contents(archive: zipfile.ZipFile, name: str) -> tuple[ModelInfo, dict[str, bytes]]:
    sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    limits.UNPACKED_BYTES.check(sum(sizes.values()), f"{name}, unpacked,")
    if sizes.get(_MANIFEST, 0) + sizes.get(_DETAILS, 0) > _MOST_MANIFEST_BYTES:
        raise ValueError("its manifest is too large")

    def unpack(entry: str) -> bytes:
        with archive.open(entry) as stream:
            return stream.read(sizes[entry] + 1)  # never more than it declares

    fields = json.loads(unpack(_MANIFEST))
    if _DETAILS in sizes:
        fields["details"] = json.loads(unpack(_DETAILS))
    check_format(fields["format"], FORMAT, name)
    if not migrate.is_sealed(fields):
        raise edited(name)
    checksums, fields = fields.pop("checksums"), migrate.model_manifest(fields)
    info = checked(ModelInfo, fields, f"{name} has a damaged manifest")
    if sum(member.models for member in info.members) > len(sizes):
        raise ValueError("some of its models are missing")
    wanted = [entry for some in (*info.filter_names(), *info.model_names()) for entry in some]
    wanted += [entry for names in info.array_names() for entry in names.values()]
    wanted += info.derived_names()
    objects = {entry: unpack(entry) for entry in wanted}
    for entry, data in objects.items():
        if hashlib.sha256(data).hexdigest() != checksums[entry]:
            raise ValueError(f"{entry} fails its checksum")
    return info, objects


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError),
    *(ValueError, KeyError, TypeError, AttributeError),
)
