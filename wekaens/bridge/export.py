"""An ensemble as one classifier made of Weka's own classes."""

from collections.abc import Sequence

from wekaens.base.parameters import Vote
from wekaens.bridge.filters import Filters
from wekaens.bridge.jvm import JavaObject, java, java_errors
from wekaens.bridge.rows import empty_instances
from wekaens.bridge.serialization import to_bytes
from wekaens.bridge.state import forget_last_row
from wekaens.core.dataset import Schema

# The name of the saved header, by which an earlier export is known.
RELATION = "exported-by-wekaens"
_TIE = 1e-12


# A trained classifier, and the filters that stand before it.
Voter = tuple[Filters, JavaObject]


def plain_weka_model(
    members: Sequence[Sequence[Voter]],
    counts: Sequence[int],
    vote: Vote,
    schema: Schema,
    threshold: tuple[int, float] | None = None,
) -> bytes:
    """What Weka's `-d` would write. A member votes as many times as its count."""
    with java_errors("Exporting"):
        chains = {filters for member in members for filters, _ in member}
        for chain in chains:
            chain.forget_last_row()
        for member in members:
            for _, model in member:
                forget_last_row(model)
        numeric = empty_instances(schema.columns, schema.class_index)
        steps = {chain: chain.in_plain_weka(numeric) for chain in chains}
        # One chain for all stands outside the vote, so that it sees each row once.
        shared = chains.pop() if len(chains) == 1 else None
        repeated = []
        for member, count in zip(members, counts, strict=True):
            models = [
                model if shared else _filtered(steps[filters], model) for filters, model in member
            ]
            repeated += [_vote(models) if len(models) > 1 else models[0]] * count
        classifier = _filtered(steps[shared] if shared else [], _vote(repeated, vote))
        if threshold:
            classifier = _at_threshold(classifier, *threshold)
        structure = empty_instances(schema.columns, schema.class_index, True, RELATION)
        # `java weka.classifiers.meta.Vote -l` loads only a Vote, so one stays outermost.
        if not schema.unused_columns:
            is_vote = isinstance(classifier, java("weka.classifiers.meta.Vote"))
            return to_bytes(classifier if is_vote else _vote([classifier]), structure)
        # The user's files have more columns than the models. Weka would refuse them if the
        # header were saved, so it maps them by name instead.
        classifier = _wrapped("weka.classifiers.misc.InputMappedClassifier", classifier)
        classifier.setIgnoreCaseForNames(False)
        classifier.setTrim(False)
        classifier.setModelHeader(structure)
        classifier.setSuppressMappingReport(True)
        return to_bytes(_vote([classifier]))


def _at_threshold(classifier: JavaObject, positive: int, threshold: float) -> JavaObject:
    """Of two classes. The least expected cost is the positive one's from the threshold up."""
    costs = java("weka.classifiers.CostMatrix")(2)
    threshold -= _TIE  # Weka gives a tie to the first class, where we give it to the positive one
    costs.setElement(positive, 1 - positive, 1 - threshold)
    costs.setElement(1 - positive, positive, threshold)
    wrapper = _wrapped("weka.classifiers.meta.CostSensitiveClassifier", classifier)
    wrapper.setCostMatrix(costs)
    wrapper.setMinimizeExpectedCost(True)
    return wrapper


def _filtered(filters: Sequence[JavaObject], classifier: JavaObject) -> JavaObject:
    for fitted in reversed(filters):
        classifier = _wrapped("weka.classifiers.meta.FilteredClassifier", classifier)
        classifier.setFilter(fitted)
    return classifier


def _vote(classifiers: Sequence[JavaObject], vote: Vote = "average") -> JavaObject:
    kind = java("weka.classifiers.meta.Vote")
    combined = kind()
    combined.setClassifiers(java("weka.classifiers.Classifier")[:](0))
    rule = kind.MAJORITY_VOTING_RULE if vote == "majority" else kind.AVERAGE_RULE
    combined.setCombinationRule(java("weka.core.SelectedTag")(rule, kind.TAGS_RULES))
    for classifier in classifiers:
        combined.addPreBuiltClassifier(classifier)
    return combined


def _wrapped(class_name: str, classifier: JavaObject) -> JavaObject:
    wrapper = java(class_name)()
    wrapper.setClassifier(classifier)
    return wrapper
