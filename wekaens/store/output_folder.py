"""A folder of outputs, in which wekaens replaces only the files that it wrote itself."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from wekaens.base.errors import InputError, option
from wekaens.base.version import VERSION
from wekaens.store.atomic import PARTIAL_ENDING, cannot_write, keep_aside, write_bytes
from wekaens.store.text_tables import CsvEncoding

_LEDGER, _CHECKSUMS, _SUMMARY = "store/written.txt", "store/checksums.json", "store/summary.json"
# Of a file with no checksum: how long after the ledger it may have been written, as in a copy.
_SLACK_SECONDS = 60


def is_output_folder(path: Path) -> bool:
    return (path / _LEDGER).is_file()


class OutputFolder:
    def __init__(self, path: Path, bom: bool = False) -> None:
        self.path, self.store = path, path / "store"
        self.csv = CsvEncoding(bom)
        self._fresh: set[str] = set()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder against a second run, and clear what a killed one left half-written."""
        from filelock import FileLock, Timeout  # slow to import

        lock = FileLock(self.store / "wekaens.lock", blocking=False)
        try:
            self.store.mkdir(parents=True, exist_ok=True)
            lock.acquire()
            (self.path / _LEDGER).touch()
        except Timeout:
            raise InputError(
                f"{self.path} is in use by another wekaens run. Wait for it, or use another "
                f"{option('out')}."
            ) from None
        except OSError as error:
            raise InputError(
                f"Cannot write in {self.path}: {error.strerror}. Choose another {option('out')}."
            ) from error
        try:
            for partial in self.store.glob(f".*{PARTIAL_ENDING}"):
                partial.unlink()
            yield
        finally:
            lock.release()

    def check_free_for_one_page(self) -> None:
        if any(
            (self.path / name).exists() for name in ("run.json", "comparison.csv", "timing.csv")
        ):
            raise InputError(f"{self.path} holds the results of a run. Choose another folder.")
        self.check_free(["report.html", "predictions.csv"])

    @contextmanager
    def for_one_page(self) -> Iterator[None]:
        self.check_free_for_one_page()
        with self.locked(), self.rewriting():
            yield

    @contextmanager
    def rewriting(self, keep: Iterable[str] = ()) -> Iterator[None]:
        """What the block does not write again is removed last, so a failed write loses nothing."""
        self._fresh = set(keep)
        yield
        self.clear(keep=self._fresh)

    def check_not_in_use(self) -> None:
        if is_output_folder(self.path):
            with self.locked():
                pass

    def written(self) -> list[str]:
        if not is_output_folder(self.path):
            return []
        names = (self.path / _LEDGER).read_text(encoding="utf-8", errors="replace").split("\n")
        if names.pop():  # it is cut off
            return []
        # A folder may come from elsewhere, and must not name files outside itself.
        root = self.path.resolve()
        return [
            name for name in names if "\0" not in name and root in (root / name).resolve().parents
        ]

    def check_free(self, names: Iterable[str]) -> None:
        ours = self.written()
        for name in names:
            if name not in ours and (self.path / name).exists():
                raise InputError(
                    f"{self.path / name} was not written by wekaens, and would be overwritten. "
                    f"Move it away, or choose another {option('out')}."
                )

    def write_all(self, files: Mapping[str, str | bytes]) -> None:
        """Write files under names that a user's own files might have."""
        self.check_free(files)
        self._keep_changed(files)
        self._record(list(dict.fromkeys([*self.written(), *files])))
        self._fresh.update(files)
        sums = self._checksums()
        for name, content in files.items():
            if isinstance(content, str) and name.endswith(".csv"):
                content = "".join(self.csv.marked([content]))
            data = content.encode(errors="replace") if isinstance(content, str) else content
            self.write_keyed(name, data)
            sums[name] = hashlib.sha256(data).hexdigest()
        self.write_keyed(_CHECKSUMS, json.dumps(sums, sort_keys=True).encode())

    def write_keyed(self, name: str, content: bytes) -> None:
        """Write a file whose name holds a key, and so can only be ours."""
        write_bytes(self.path / name, content, scratch=self.store)

    def clear(self, keep: Iterable[str] = ()) -> None:
        """Remove the tables and plots, which are rebuilt from the store and must not go stale."""
        ours, keep = self.written(), set(keep)
        self._keep_changed(set(ours) - keep)
        stale = [self.path / name for name in set(ours) - keep if (self.path / name).exists()]
        try:
            for path in stale:  # if one is locked, none is removed
                path.open("r+b").close()
            for path in stale:
                path.unlink()
        except OSError as error:
            raise cannot_write(path, error) from error
        self._record([name for name in ours if name in keep])

    def remember(self, summary: str) -> None:
        """Keep what was said of the outputs as they now are."""
        self.write_keyed(_SUMMARY, json.dumps([self._state(), summary]).encode())

    def recalled(self) -> str | None:
        """That summary, unless an output has changed or gone since."""
        try:
            state, summary = json.loads((self.path / _SUMMARY).read_bytes())
            return summary if state == self._state() else None
        except (OSError, ValueError):
            return None

    def _state(self) -> str:
        digest = hashlib.sha256(f"{VERSION} {''.join(self.csv.marked(['']))}".encode())
        for name in self.written():
            digest.update((self.path / name).read_bytes())
        return digest.hexdigest()

    def _checksums(self) -> dict[str, str]:
        try:
            return json.loads((self.path / _CHECKSUMS).read_bytes())
        except (OSError, ValueError):
            return {}

    def _keep_changed(self, names: Iterable[str]) -> None:
        """Move aside each of these files that someone has changed since it was written."""
        sums = self._checksums()
        for name in (name for name in names if (self.path / name).is_file()):
            path = self.path / name
            try:
                if name in sums:
                    is_changed = hashlib.sha256(path.read_bytes()).hexdigest() != sums[name]
                else:
                    age = path.stat().st_mtime - (self.path / _LEDGER).stat().st_mtime
                    is_changed = age > _SLACK_SECONDS
                if is_changed:
                    keep_aside(path)
            except OSError as error:
                raise cannot_write(path, error) from error

    def _record(self, names: list[str]) -> None:
        self.write_keyed(_LEDGER, "".join(f"{name}\n" for name in names).encode())
