"""A run's folder: records under their keys, and a manifest that says which belong to the job."""

import hashlib
import io
import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, TypeVar

from wekaens.core.errors import InputError
from wekaens.core.predictions import Member
from wekaens.store import prediction_file
from wekaens.store.output_folder import OutputFolder
from wekaens.store.records import Insight, PoolRecord, Record, SelectionRecord, from_bytes, to_bytes
from wekaens.store.versions import check_format

FORMAT = 3
MANIFEST = "run.json"
MAIN_OUTPUTS = (MANIFEST, "results.csv", "summary.csv", "results.arff", "report.html")

_SHELVES: dict[type[Record], str] = {PoolRecord: "pools", SelectionRecord: "selections"}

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
    # The job's metric, control and region of equivalence for its report, where it names them.
    focus: dict[str, Any] = field(default_factory=dict)

    def as_stored(self) -> dict[str, Any]:
        return {"format": FORMAT, **vars(self)}


class RunFolder(OutputFolder):
    _has_lost_its_ledger = False

    def check_free(self, names: Iterable[str]) -> None:
        """Where a run's ledger is lost, the files that bear its outputs' names are its own."""
        if (self.store / "selections").is_dir() and MANIFEST not in self.written():
            self._has_lost_its_ledger = True
        if not self._has_lost_its_ledger:
            super().check_free(names)

    def write_manifest(self, manifest: Manifest) -> None:
        self.write_all({MANIFEST: json.dumps(manifest.as_stored(), default=repr)})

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
        self.write_keyed(_place(_SHELVES[type(record)], key), to_bytes(asdict(record)))

    def put_insight(self, key: str, insight: Insight) -> None:
        self.write_keyed(_place("insights", key), to_bytes(vars(insight)))

    def insight(self, key: str) -> Insight | None:
        try:
            return Insight(**self._read("insights", key))
        except TypeError:  # missing or damaged
            return None

    def put_row_numbers(self, key: str, by_fold: list[list[int]]) -> None:
        self.write_keyed(_place("rows", key), to_bytes(by_fold))

    def row_numbers(self, key: str) -> list[list[int]] | None:
        return self._read("rows", key)

    def forget(self, selections: Iterable[str]) -> None:
        for key in selections:
            (self.path / _place("selections", key)).unlink(missing_ok=True)

    def selection(self, key: str) -> SelectionRecord | None:
        return self._get(SelectionRecord, key)

    def pool(self, key: str) -> PoolRecord | None:
        """The record, if its prediction files are still as they were written."""
        record = self._get(PoolRecord, key)
        return record if record and self.prediction_files(record) is not None else None

    def pools_starting(self, start_of_key: str) -> list[PoolRecord]:
        paths = self.path.glob(_place("pools", f"{start_of_key}*"))
        return [pool for path in paths if (pool := self.pool(path.name.partition(".")[0]))]

    def stored_labels(self, dataset: str) -> tuple[str, ...]:
        """From its newest prediction file, since a manifest of release 0.1 does not have them."""
        files = list((self.path / "predictions" / file_name(dataset)).glob("*.test.arff*"))
        if not files:
            return ()
        newest = max(files, key=lambda path: path.stat().st_mtime)
        return prediction_file.decode(newest.read_bytes(), str(newest)).predictions.labels

    def prediction_files(self, record: PoolRecord) -> dict[str, bytes] | None:
        """The bytes for each role, or None if any has changed."""
        contents = {}
        for role, (name, _, checksum) in record.files.items():
            try:
                contents[role] = self._bytes(name)
            except OSError:
                return None
            if hashlib.sha256(contents[role]).hexdigest() != checksum:
                return None
        return contents

    def _get(self, kind: type[Kind], key: str) -> Kind | None:
        stored = self._read(_SHELVES[kind], key)
        try:
            return kind(**stored | {"members": tuple(Member(**one) for one in stored["members"])})
        except (TypeError, KeyError):  # missing or damaged
            return None

    def _read(self, shelf: str, key: str) -> Any:
        try:
            return from_bytes(self._bytes(_place(shelf, key)))
        except OSError:
            return None

    def _bytes(self, name: str) -> bytes:
        # With many small files, pathlib and a buffer would take longer than the reading.
        with io.FileIO(f"{self.path}/{name}") as file:
            return file.read()


def _place(shelf: str, key: str) -> str:
    return f"store/{shelf}/{key[0]}/{key}.json.gz"


def file_stem(dataset: str, pool: str, repeat: int, fold: int) -> str:
    """How the names of a pool's prediction files begin."""
    return f"predictions/{file_name(dataset)}/{file_name(pool)}-r{repeat}-f{fold}"


def file_name(name: str) -> str:
    plain = re.sub(r"[^\w-]+", "_", name)[:40]
    is_device = re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", plain, re.IGNORECASE)  # on Windows
    return f"{plain}_" if is_device else plain
