"""A run's folder: records under their keys, and a manifest that says which belong to the job."""

import hashlib
import io
import json
from collections.abc import Iterable
from dataclasses import asdict, is_dataclass
from typing import Any, TypeVar

from wekaens.base.errors import InputError, option
from wekaens.base.parameters import checked
from wekaens.core.goal import Goal
from wekaens.core.left_out import LeftOut
from wekaens.core.predictions import Member
from wekaens.selection.insight import Insight
from wekaens.store import migrate
from wekaens.store.output_folder import OutputFolder
from wekaens.store.records import (
    Entry,
    Manifest,
    PoolRecord,
    Record,
    SelectionRecord,
    from_bytes,
    to_bytes,
)
from wekaens.store.versions import check_format

FORMAT = 5
MANIFEST = "run.json"
MAIN_OUTPUTS = (MANIFEST, "results.csv", "summary.csv", "results.arff", "report.html")

_FOLDERS: dict[type[Record], str] = {PoolRecord: "pools", SelectionRecord: "selections"}

Kind = TypeVar("Kind", bound=Record)


class RunFolder(OutputFolder):
    _has_lost_its_ledger = False

    def check_free(self, names: Iterable[str]) -> None:
        """Where a run's ledger is lost, the files that bear its outputs' names are its own."""
        if (self.store / "selections").is_dir() and MANIFEST not in self.written():
            self._has_lost_its_ledger = True
        if not self._has_lost_its_ledger:
            super().check_free(names)

    def write_manifest(self, manifest: Manifest) -> None:
        self.write_all({MANIFEST: json.dumps({"format": FORMAT, **vars(manifest)}, default=_plain)})

    def read_manifest(self) -> Manifest:
        path = self.path / MANIFEST
        try:
            fields = json.loads(path.read_bytes())
            check_format(fields["format"], FORMAT, str(path))
            fields = migrate.run_manifest(fields, self.path, self.selection)
            return checked(Manifest, fields, f"{path} is damaged")
        except InputError:
            raise
        except OSError as error:
            raise InputError(
                f"{self.path} is not a run folder: it has no {MANIFEST}. Give a run's "
                f"{option('out')} folder."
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
        self.write_keyed(_place(_FOLDERS[type(record)], key), to_bytes(asdict(record)))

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

    def finished(self, manifest: Manifest, entry: Entry) -> tuple[SelectionRecord, Insight] | None:
        """Give all that is stored of one result."""
        if not (record := self.selection(entry.key)):
            return None
        return migrate.result(manifest, entry, record), self.insight(entry.key) or Insight()

    def is_whole(self, key: str, goal: Goal | None) -> bool:
        if not (record := self.selection(key)):
            return False
        lacks_nothing = migrate.had_no_insight(record) or not record.needs_insight(goal)
        return lacks_nothing or self.insight(key) is not None

    def selection(self, key: str) -> SelectionRecord | None:
        return self._get(SelectionRecord, key)

    def pool(self, key: str) -> PoolRecord | None:
        """The record, if its prediction files are still as they were written."""
        record = self._get(PoolRecord, key)
        return record if record and self.prediction_files(record) is not None else None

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
        stored = self._read(_FOLDERS[kind], key)
        try:
            stored = migrate.record(stored)
            stored["members"] = tuple(Member(**row) for row in stored["members"])
            stored["left_out"] = tuple(LeftOut(**row) for row in stored["left_out"])
            return kind(**stored)
        except (TypeError, KeyError):  # missing or damaged
            return None

    def _read(self, subfolder: str, key: str) -> Any:
        try:
            return from_bytes(self._bytes(_place(subfolder, key)))
        except OSError:
            return None

    def _bytes(self, name: str) -> bytes:
        # With many small files, pathlib and a buffer would take longer than the reading.
        with io.FileIO(f"{self.path}/{name}") as file:
            return file.read()


def _plain(value: object) -> object:
    return vars(value) if is_dataclass(value) else repr(value)


def _place(subfolder: str, key: str) -> str:
    return f"store/{subfolder}/{key[0]}/{key}.json.gz"
