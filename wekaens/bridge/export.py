"""An ensemble as one classifier made of Weka's own classes."""

from collections.abc import Sequence

from wekaens.bridge.filters import Filters
from wekaens.bridge.instances import empty_instances
from wekaens.bridge.jvm import JavaObject, java, java_errors
from wekaens.bridge.models import Model
from wekaens.bridge.serialization import to_bytes
from wekaens.core.dataset import Header
from wekaens.core.voting import Vote

# The name of the saved header, by which an earlier export is known.
RELATION = "exported-by-wekaens"


def plain_weka_model(
    members: Sequence[Sequence[Model]],
    counts: Sequence[int],
    vote: Vote,
    filters: Filters,
    header: Header,
) -> bytes:
    """What Weka's `-d` would write. A member votes as many times as its count."""
    with java_errors("Exporting"):
        voters = [
            _vote([model.classifier for model in models]) if models[1:] else models[0].classifier
            for models in members
        ]
        repeated = [one for one, count in zip(voters, counts, strict=True) for _ in range(count)]
        classifier = _vote(repeated, vote)
        for fitted in reversed(filters.fitted):
            classifier = _wrapped("weka.classifiers.meta.FilteredClassifier", classifier)
            classifier.setFilter(fitted)
        structure = empty_instances(header.columns, header.class_index, True, RELATION)
        # `java weka.classifiers.meta.Vote -l` loads only a Vote, so one stays outermost.
        if not header.left_out:
            return to_bytes(_vote([classifier]) if filters.fitted else classifier, structure)
        # The user's files have more columns than the models. Weka would refuse them if the
        # header were saved, so it maps them by name instead.
        classifier = _wrapped("weka.classifiers.misc.InputMappedClassifier", classifier)
        classifier.setModelHeader(structure)
        classifier.setSuppressMappingReport(True)
        return to_bytes(_vote([classifier]))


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
