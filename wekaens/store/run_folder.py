"""A run's folder: records under their keys, and a manifest that says which belong to the job."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from wekaens.core.errors import InputError
from wekaens.store.output_folder import OutputFolder
from wekaens.store.records import PoolRecord, Record, SelectionRecord
from wekaens.store.versions import check_format

FORMAT = 1
MANIFEST = "run.json"
MAIN_OUTPUTS = (MANIFEST, "results.csv", "summary.csv", "results.arff", "report.html")

Kind = TypeVar("Kind", bound=Record)


class Entry(NamedTuple):
    """One row of results.csv, and the key of its record."""

    dataset: str
    method: str
    repeat: int
    fold: int
    key: str


class Failure(NamedTuple):
    where: str
    message: str


@dataclass(kw_only=True)
class Manifest:
    name: str
    protocol: dict[str, Any]
    seed: int
    filters: list[str]
    versions: dict[str, str]
    datasets: list[dict[str, Any]]
    methods: list[dict[str, Any]]
    notices: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)


class RunFolder(OutputFolder):
    def write_manifest(self, manifest: Manifest) -> None:
        self.write_all({MANIFEST: json.dumps({"format": FORMAT, **vars(manifest)}, default=repr)})

    def read_manifest(self) -> Manifest:
        path = self.path / MANIFEST
        try:
            fields = json.loads(path.read_bytes())
            check_format(fields.pop("format"), FORMAT, str(path))
            fields["failures"] = [Failure(*failure) for failure in fields["failures"]]
            fields["entries"] = [Entry(*entry) for entry in fields["entries"]]
            return Manifest(**fields)
        except InputError:
            raise
        except OSError as error:
            raise InputError(
                f"{self.path} is not a run folder: it has no {MANIFEST}. Give a run's --out folder."
            ) from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{path} is damaged. Run the job again to restore it.") from error

    def check_not_newer(self) -> None:
        try:
            found = json.loads((self.path / MANIFEST).read_bytes())["format"]
        except (OSError, ValueError, KeyError, TypeError):
            return
        check_format(found, FORMAT, str(self.path))

    def put(self, key: str, record: Record) -> None:
        self.write_keyed(_place(type(record), key), record.to_bytes())

    def forget(self, selections: Iterable[str]) -> None:
        for key in selections:
            (self.path / _place(SelectionRecord, key)).unlink(missing_ok=True)

    def selection(self, key: str) -> SelectionRecord | None:
        return self._get(SelectionRecord, key)

    def pool(self, key: str) -> PoolRecord | None:
        """The record, if its prediction files are still there at their full size."""
        record = self._get(PoolRecord, key)
        try:
            files = record.files.values() if record else ()
            whole = all((self.path / name).stat().st_size == size for name, size, _ in files)
        except OSError:
            return None
        return record if whole else None

    def prediction_files(self, record: PoolRecord) -> dict[str, bytes] | None:
        """The bytes for each role, or None if any has changed."""
        contents = {}
        for role, (name, _, checksum) in record.files.items():
            try:
                contents[role] = (self.path / name).read_bytes()
            except OSError:
                return None
            if hashlib.sha256(contents[role]).hexdigest() != checksum:
                return None
        return contents

    def _get(self, kind: type[Kind], key: str) -> Kind | None:
        try:
            return kind.from_bytes((self.path / _place(kind, key)).read_bytes())
        except OSError:
            return None


def _place(kind: type[Record], key: str) -> str:
    return f"store/{'pools' if kind is PoolRecord else 'selections'}/{key[0]}/{key}.json.gz"
