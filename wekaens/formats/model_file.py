"""The model file: a zip of a readable manifest and the chosen Weka models. No pickle."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, BinaryIO

from pydantic import Field

from wekaens.core import limits
from wekaens.core.dataset import Header
from wekaens.core.errors import InputError
from wekaens.core.parameters import Count, Positive, checked
from wekaens.core.predictions import Member
from wekaens.core.voting import Vote
from wekaens.formats.versions import check_format

FORMAT = 1
SIGNATURE = b"wekaens model"
_MANIFEST = "manifest.json"
_MOST_MANIFEST_BYTES = 2**28


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """All about a model but its Java objects."""

    method: str
    parameters: dict[str, Any]
    members: Annotated[tuple[Member, ...], Field(min_length=1)]
    weights: tuple[Positive, ...]
    vote: Vote
    filters: tuple[str, ...]
    # Optimistic, since selection used the same rows. None for a single learner.
    validation_accuracy: float | None
    left_out: tuple[str, ...]
    threshold: Count
    seed: int
    rows: int
    data_digest: str
    versions: dict[str, str]
    header: Header
    # The labels as a Python user gave them, in the header's order.
    classes: tuple[bool | int | float | str, ...] | None = None

    def __post_init__(self) -> None:
        if len(self.weights) != len(self.members):
            raise ValueError("members and weights differ in number")
        if not 0 <= self.header.class_index < len(self.header.columns):
            raise ValueError("the class is not one of the columns")

    def model_names(self) -> list[list[str]]:
        return [
            [f"members/{place}-{index}.model" for index in range(member.models)]
            for place, member in enumerate(self.members)
        ]

    def filter_names(self) -> list[str]:
        return [f"filters/{index}.filter" for index in range(len(self.filters))]


def write(stream: BinaryIO, info: ModelInfo, objects: Mapping[str, bytes]) -> None:
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in objects.items()}
    manifest = {"format": FORMAT, **asdict(info), "checksums": checksums}
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.comment = SIGNATURE
        text = json.dumps(manifest, indent=1, ensure_ascii=False, default=repr)
        archive.writestr(_MANIFEST, text)
        for name, data in objects.items():
            archive.writestr(name, data)


def read(source: Path | BinaryIO, name: str) -> tuple[ModelInfo, dict[str, bytes]]:
    """The manifest, and each Java object's bytes once its checksum has passed."""
    try:
        with zipfile.ZipFile(source) as archive:
            sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
            limits.UNPACKED_BYTES.check(sum(sizes.values()), f"{name}, unpacked,")
            if sizes.get(_MANIFEST, 0) > _MOST_MANIFEST_BYTES:
                raise ValueError("its manifest is too large")

            def unpack(entry: str) -> bytes:
                with archive.open(entry) as stream:
                    return stream.read(sizes[entry] + 1)  # never more than it declares

            fields = json.loads(unpack(_MANIFEST))
            check_format(fields.pop("format"), FORMAT, name)
            checksums = fields.pop("checksums")
            info = checked(ModelInfo, fields, f"{name} has a damaged manifest")
            if sum(member.models for member in info.members) > len(sizes):
                raise ValueError("some of its models are missing")
            wanted = [*info.filter_names(), *(one for some in info.model_names() for one in some)]
            objects = {entry: unpack(entry) for entry in wanted}
        for entry, data in objects.items():
            if hashlib.sha256(data).hexdigest() != checksums[entry]:
                raise ValueError(f"{entry} fails its checksum")
        return info, objects
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{name}: {error.strerror}. Check the path.") from error
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged, or is not a wekaens model file ({error}). "
            "Copy it again, or make one with `wekaens fit`."
        ) from error


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError),
    *(ValueError, KeyError, TypeError, AttributeError),
)
