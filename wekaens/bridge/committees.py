"""A Bagging, RandomForest, RandomCommittee or Vote that Weka trained, and fewer of its members."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wekaens.base.errors import InputError, TrainingError
from wekaens.base.parameters import Vote
from wekaens.bridge import classifiers
from wekaens.bridge.export import RELATION
from wekaens.bridge.handles import field, set_field
from wekaens.bridge.jvm import JavaObject, java, java_errors
from wekaens.bridge.options import add_option, full_options
from wekaens.bridge.reader import columns_of
from wekaens.bridge.rows import Rows, empty_instances
from wekaens.bridge.serialization import copy_of, foreign_objects, to_bytes
from wekaens.bridge.state import forget_last_row
from wekaens.core.dataset import Schema

_KINDS = ("Bagging", "RandomForest", "RandomCommittee", "Vote")
_VOTES: dict[str, Vote] = {"AVG": "average", "MAJ": "majority"}


@dataclass(frozen=True, eq=False)
class Committee:
    classifier: JavaObject
    # Weka saves one behind a model, but a program of the user's may not.
    header: JavaObject | None

    @classmethod
    def of(cls, content: bytes, more_classes: Sequence[str]) -> "Committee":
        classifier, *rest = foreign_objects(content, classifiers.CLASSIFIER, more_classes, most=2)
        has_header = rest and isinstance(rest[0], java("weka.core.Instances"))
        committee = cls(classifier, rest[0] if has_header else None)
        if committee.kind not in _KINDS:
            raise InputError(f"it is a {committee.kind}. Only {', '.join(_KINDS)} can be pruned")
        if not committee.members:
            raise InputError("it has not been trained")
        return committee

    @property
    def kind(self) -> str:
        return str(self.classifier.getClass().getSimpleName())

    @property
    def members(self) -> list[JavaObject]:
        given = field(self.classifier, "m_preBuiltClassifiers") if self.kind == "Vote" else []
        return [*(field(self.classifier, "m_Classifiers") or ()), *given]

    @property
    def vote(self) -> Vote:
        if self.kind != "Vote":
            return "average"
        rule = self.classifier.getCombinationRule().getSelectedTag()
        if str(rule.getIDStr()) not in _VOTES:
            raise InputError(
                f"This Vote goes by the {rule.getReadable()}, which no selector judges by. Train "
                "one that averages, or votes by majority."
            )
        return _VOTES[str(rule.getIDStr())]

    @property
    def schema(self) -> Schema | None:
        if self.header is None:
            return None
        return Schema(columns_of(self.header), int(self.header.classIndex()))

    def was_trained_on(self, rows: Rows) -> bool:
        """Then training members again on these rows gives those very members."""
        try:
            return all(_are_alike(*pair, rows) for pair in self._trained_again(rows))
        except TrainingError:
            return False

    def _trained_again(self, rows: Rows) -> Iterator[tuple[JavaObject, JavaObject]]:
        if self.kind == "Vote":
            for member in self.members:
                yield member, classifiers.train(full_options(member), rows)
            return
        one_round = add_option(full_options(self.classifier), "-I", "1", inner=False)
        yield self.members[0], field(classifiers.train(one_round, rows), "m_Classifiers")[0]

    def keep_only(self, members: Sequence[JavaObject], schema: Schema) -> bytes:
        """Change it, and give its file. A member that is named twice votes twice."""
        with java_errors("Pruning"):
            for member in members:
                forget_last_row(member)
            kept = java(classifiers.CLASSIFIER)[:](members)
            set_field(self.classifier, "m_Classifiers", kept)
            if self.kind == "Vote":
                field(self.classifier, "m_preBuiltClassifiers").clear()
            else:
                self.classifier.setNumIterations(len(members))
            if isinstance(self.classifier, java("weka.classifiers.meta.Bagging")):
                self.classifier.setCalcOutOfBag(False)  # those figures were of all the members
                for name in ("m_OutOfBagEvaluationObject", "m_inBag"):
                    set_field(self.classifier, name, None)
            header = self.header
            if header is None:
                header = empty_instances(schema.columns, schema.class_index, keep_dates=True)
            header.setRelationName(RELATION)
            return to_bytes(self.classifier, header)


def _are_alike(first: JavaObject, second: JavaObject, rows: Rows) -> bool:
    ours, theirs = (classifiers.distributions(copy_of(member), rows) for member in (first, second))
    return str(first.toString()) == str(second.toString()) and np.array_equal(ours, theirs)
