"""A model file of Weka's, for pruning."""

import gzip
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from wekaens.base import limits
from wekaens.base.arrays import Bools, Floats, Ints, replace_columns
from wekaens.base.errors import InputError, option
from wekaens.base.notices import notice, warn
from wekaens.base.parameters import picked
from wekaens.bridge.committees import KINDS, Committee, nodes_in, set_members
from wekaens.bridge.jvm import JavaObject
from wekaens.bridge.packages import load_packages
from wekaens.bridge.queue import Runner
from wekaens.bridge.rows import Rows, empty_instances
from wekaens.bridge.serialization import to_bytes
from wekaens.core.dataset import Dataset, Schema
from wekaens.data.align import Aligner
from wekaens.data.files import PathOrFrame, aligned_blocks, joined, load_test, load_training
from wekaens.distilling.tree import Tree
from wekaens.learners.weka_learner import WekaModel
from wekaens.options.recipe import ReadOptions
from wekaens.options.verbs import PruneOptions
from wekaens.pruning.trained import TrainedEnsemble

_PIECE_BYTES = 2**22


class WekaEnsemble(TrainedEnsemble):
    repeats_members = True

    def __init__(self, path: Path, asked: PruneOptions, runner: Runner) -> None:
        classes = [name for package in load_packages(asked.packages) for name in package.classes]
        self._runner, self._asked, self._file_bytes = runner, asked, 0
        self._committee = committee = runner.call(lambda: self._read(path, classes))
        self._schema, self.was_forest = committee.schema, committee.tree_kind is not None
        if asked.teaches and not self.was_forest and not (self._schema and self._schema.has_text):
            committee.take_whole()
        if not asked.teaches and committee.kind not in KINDS:
            raise InputError(
                f"{path} is a {committee.kind}, and only {', '.join(KINDS)} have members to choose "
                f"from. Use {option('max_nodes')}, which takes any model."
            )
        self.vote = committee.vote if committee.members and not asked.teaches else "average"
        # The file of the smaller model, once there is one.
        self.content = b""

    def _read(self, path: Path, classes: list[str]) -> Committee:
        def pieces() -> Iterator[bytes]:
            with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
                yield from iter(partial(file.read, _PIECE_BYTES), b"")

        try:
            if not next(pieces(), b"").startswith(b"\xac\xed"):
                raise InputError("it is no model of Weka's. Give one that its Explorer or -d saved")
            for piece in pieces():
                self._file_bytes += len(piece)
                limits.UNPACKED_BYTES.check(self._file_bytes, "it")
            return Committee.of(pieces, classes)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(
                f"Cannot read {path}: {error}. Give a model that Weka saved."
            ) from error
        except InputError as error:
            raise InputError(f"{path} is refused: {str(error).rstrip('.')}.") from error

    def rows(self, source: PathOrFrame, needs_labels: bool) -> Dataset:
        """A table's rows, as they leave the model's filters."""
        if self._schema is None:
            warn(notice("no-model-header"))
            as_it_is = replace(picked(ReadOptions, self._asked), as_weka=True, task="any")
            self._schema = load_training(source, as_it_is, reads_text=True).schema
        if needs_labels:
            data = load_test(source, self._asked, self._schema)
            warn(*data.notices)
            # No member can be right on a class that it has never met.
            data = data.take(np.flatnonzero(data.strata < max(len(self._schema.labels), 1)))
        else:
            aligner = Aligner(self._schema, self._asked)
            data = joined([block for _, block in aligned_blocks(source, aligner)])
            warn(*aligner.notices)
            is_new = data.strata >= max(len(self._schema.labels), 1)
            classes = np.where(is_new | ~data.has_class, np.nan, data.y)
            data = replace(
                data, values=replace_columns(data.values, {self._schema.class_index: classes})
            )
        if (filters := self._committee.filters).fitted:
            data = self._runner.call(lambda: filters.apply(Rows.of(data)).as_dataset())
        if self._asked.teaches and data.schema.has_text:
            raise InputError(
                "Trees cannot read text. Prune a model that has a filter for its words."
            )
        return data

    def outputs(self, data: Dataset) -> Floats:
        return self._outputs([self._committee.classifier], data)[0]

    def member_outputs(self, data: Dataset) -> Floats:
        return np.array(self._outputs(self._committee.members, data))

    def _outputs(self, models: list[JavaObject], data: Dataset) -> list[Floats]:
        rows = self._runner.call(lambda: Rows.of(data).unlabelled())
        # One by one, since a Vote may hold the same member several times.
        return self._runner.call(lambda: [WekaModel(model).predict(rows) for model in models])

    def member_count(self) -> int:
        return len(self._committee.members)

    def member_nodes(self) -> list[int | None]:
        return self._runner.map(nodes_in, self._committee.members)

    def member_bytes(self) -> list[int | None]:
        return self._runner.map(lambda member: len(to_bytes(member)), self._committee.members)

    def nodes(self) -> int | None:
        return self._runner.call(lambda: nodes_in(self._committee.classifier))

    def size_in_bytes(self) -> int:
        return len(self.content) or self._file_bytes

    def bags(self) -> Bools | None:
        return self._runner.call(self._committee.bags)

    def was_trained_on(self, data: Dataset) -> bool:
        return self._runner.call(lambda: self._committee.was_trained_on(Rows.of(data)))

    def keep_only(self, members: Ints) -> None:
        every = self._committee.members
        self._change(lambda: set_members(self._committee.classifier, [every[at] for at in members]))

    def take(self, trees: Sequence[Tree], schema: Schema) -> None:
        self._change(
            lambda: self._committee.teach(
                trees, empty_instances(schema.columns, schema.class_index)
            )
        )

    def _change(self, how: Callable[[], None]) -> None:
        schema = self._schema
        assert schema
        self._runner.call(how)
        self.content = self._runner.call(lambda: self._committee.to_bytes(schema))
