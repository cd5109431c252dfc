"""A model that Weka saved, and putting other members into it."""

from collections.abc import Callable, Iterator, Sequence

import jpype
import numpy as np

from wekaens.base.arrays import Bools, total_if_known
from wekaens.base.errors import InputError, TrainingError
from wekaens.base.parameters import Vote
from wekaens.bridge import classifiers
from wekaens.bridge.export import RELATION
from wekaens.bridge.filters import Filters
from wekaens.bridge.handles import class_name, field, set_field
from wekaens.bridge.jvm import JavaObject, java
from wekaens.bridge.options import add_option, full_options
from wekaens.bridge.reader import columns_of
from wekaens.bridge.rows import Rows, empty_instances
from wekaens.bridge.sampling import forest_sample
from wekaens.bridge.serialization import copy_of, foreign_objects, to_bytes
from wekaens.bridge.state import forget_last_row
from wekaens.bridge.taught_trees import TEACHABLE, empty_forest, weka_trees
from wekaens.core.dataset import Schema
from wekaens.distilling.tree import Tree

KINDS = ("Bagging", "RandomForest", "RandomCommittee", "Vote")
_VOTES: dict[str, Vote] = {"AVG": "average", "MAJ": "majority"}


class Committee:
    """Any classifier. It has `members` only if it is a committee that averages them."""

    def __init__(self, whole: JavaObject, header: JavaObject | None) -> None:
        # Weka saves a header behind a model, but a program of the user's may not.
        self._whole, self.header = whole, header
        self._wrappers: list[JavaObject] = []
        self.classifier = whole
        while self.kind == "FilteredClassifier":
            self._wrappers.append(self.classifier)
            self.classifier = self.classifier.getClassifier()

    @classmethod
    def of(cls, pieces: Callable[[], Iterator[bytes]], more_classes: Sequence[str]) -> "Committee":
        whole, *rest = foreign_objects(pieces, classifiers.CLASSIFIER, more_classes, most=2)
        has_header = rest and isinstance(rest[0], java("weka.core.Instances"))
        committee = cls(whole, rest[0] if has_header else None)
        if committee.kind in KINDS and not committee.members:
            raise InputError("it has not been trained")
        return committee

    @property
    def kind(self) -> str:
        return class_name(self.classifier)

    @property
    def members(self) -> list[JavaObject]:
        return _parts(self.classifier) if self.kind in KINDS else []

    @property
    def tree_kind(self) -> str | None:
        """The class of its members, if taught trees can take their place."""
        kinds = set(map(class_name, self.members))
        return (
            kinds.pop()
            if self.kind != "Vote" and len(kinds) == 1 and kinds <= {*TEACHABLE}
            else None
        )

    def take_whole(self) -> None:
        """Count its filters as a part of the model, and not as wrappers that stay."""
        self.classifier, self._wrappers = self._whole, []

    @property
    def filters(self) -> Filters:
        return Filters([wrapper.getFilter() for wrapper in self._wrappers]).fresh()

    def bags(self) -> Bools | None:
        """By [member, training row]: was the row in its bag? None where that is not known."""
        if self.tree_kind != "RandomTree" or self.kind == "RandomCommittee":
            return None
        is_pruned = self.header is not None and self.header.relationName() == RELATION
        if is_pruned or self.classifier.getBagSizePercent() != 100:
            return None
        first, second = (_rows_in(field(tree, "m_Tree")) for tree in (self.members * 2)[:2])
        if abs(first - second) > 0.01:  # some rows had no class
            return None
        bags = np.zeros((len(self.members), round(first)), dtype=bool)
        for tree, bag in enumerate(bags):
            bag[forest_sample(np.ones(len(bag)), int(self.classifier.getSeed()), tree)] = True
        return bags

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
        if not self.members:
            yield self.classifier, classifiers.train(full_options(self.classifier), rows)
            return
        one_round = add_option(full_options(self.classifier), "-I", "1", inner=False)
        yield self.members[0], field(classifiers.train(one_round, rows), "m_Classifiers")[0]

    def teach(self, trees: Sequence[Tree], header: JavaObject) -> None:
        """`header` is of the rows behind its filters. Any model but a forest makes way for one."""
        kind = self.tree_kind
        if kind is None:
            self.classifier = empty_forest(header)
            if self._wrappers:
                self._wrappers[-1].setClassifier(self.classifier)
            else:
                self._whole = self.classifier
        set_members(self.classifier, weka_trees(trees, kind or "RandomTree", header))

    def to_bytes(self, schema: Schema) -> bytes:
        header = self.header
        if header is None:
            header = empty_instances(schema.columns, schema.class_index, keep_dates=True)
        header.setRelationName(RELATION)
        forget_last_row(self._whole)
        return to_bytes(self._whole, header)


def _are_alike(first: JavaObject, second: JavaObject, rows: Rows) -> bool:
    ours, theirs = (classifiers.distributions(copy_of(member), rows) for member in (first, second))
    return str(first.toString()) == str(second.toString()) and np.array_equal(ours, theirs)


def set_members(committee: JavaObject, members: Sequence[JavaObject]) -> None:
    """A member that is named twice votes twice."""
    for member in members:
        forget_last_row(member)
    set_field(committee, "m_Classifiers", java(classifiers.CLASSIFIER)[:](members))
    if class_name(committee) == "Vote":
        for name in ("m_preBuiltClassifiers", "m_classifiersToLoad"):
            field(committee, name).clear()
    else:
        committee.setNumIterations(len(members))
    if isinstance(committee, java("weka.classifiers.meta.Bagging")):
        committee.setCalcOutOfBag(False)  # those figures were of all the members
        for name in ("m_OutOfBagEvaluationObject", "m_inBag"):
            set_field(committee, name, None)
    if class_name(committee) == "RandomForest":
        committee.setComputeAttributeImportance(False)  # taught trees have none to print


def nodes_in(model: JavaObject) -> int | None:
    """Of all the trees in a model, however it holds them; or None, if it holds anything else."""
    if class_name(model) == "FilteredClassifier":
        return nodes_in(model.getClassifier())
    if not (parts := _parts(model)):
        return 3 if class_name(model) == "DecisionStump" else classifiers.nodes(model)
    return total_if_known(list(map(nodes_in, parts)))


def _parts(model: JavaObject) -> list[JavaObject]:
    try:
        parts = list(field(model, "m_Classifiers") or ())
    except AttributeError:  # it has no such field
        return []
    if class_name(model) == "AdaBoostM1":
        parts = parts[: int(field(model, "m_NumIterationsPerformed"))]
    parts += field(model, "m_preBuiltClassifiers") if class_name(model) == "Vote" else []
    # LogitBoost has an array of them for each round.
    nested = (part if isinstance(part, jpype.JArray) else [part] for part in parts)
    return [one for some in nested for one in some if one is not None]


def _rows_in(node: JavaObject) -> float:
    if int(field(node, "m_Attribute")) >= 0:
        return sum(map(_rows_in, field(node, "m_Successors")))
    if (counts := field(node, "m_ClassDistribution")) is None:
        return 0.0
    return float(sum(counts) if len(counts) > 1 else field(node, "m_Distribution")[1])
