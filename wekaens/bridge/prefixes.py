"""A smaller committee from the first members of a larger one."""

import re

from wekaens.bridge.jvm import JavaObject, java
from wekaens.bridge.options import build, full_options
from wekaens.bridge.state import remembers_rows

# Each draws its members' seeds in order, and tests find its prefix equal to separate training.
_COMMITTEE = re.compile(
    r"weka\.classifiers\.\w+\.(AdaBoostM1|Bagging|LogitBoost|RandomCommittee|RandomForest)\b"
)
# These options look at all members at once, or keep state for more of them.
_OF_THE_WHOLE = {"-O", "-store-out-of-bag-predictions", "-output-out-of-bag-complexity-statistics"}
_OF_THE_WHOLE |= {"-resume", "-attribute-importance"}
_COUNTS = ("m_NumIterationsPerformed", "m_NumItsThisSession", "m_NumGenerated", "m_NumItsPerformed")


def has_prefixes(options: str) -> bool:
    """Is a model with a lower -I the start of one with a higher?"""
    if not _COMMITTEE.match(options) or _OF_THE_WHOLE & set(options.split()):
        return False
    return not remembers_rows(full_options(build(options)))  # the models share their members


def prefix_of(larger: JavaObject, options: str) -> JavaObject:
    """What these options would train. It shares its members with the larger model."""
    smaller = build(options)
    count = smaller.getNumIterations()
    for field in _fields(larger):
        name, value = str(field.getName()), field.get(larger)
        if name in _COUNTS:
            field.setInt(smaller, min(value, count))
        elif name in ("m_Classifiers", "m_Betas") and value is not None:
            field.set(smaller, _first(value, count))
        elif name != "m_NumIterations":
            field.set(smaller, value)
    return smaller


def _fields(model: JavaObject) -> list[JavaObject]:
    fields, kind = [], model.getClass()
    while kind is not None:
        own = kind.getDeclaredFields()
        fields += [
            f for f in own if not java("java.lang.reflect.Modifier").isStatic(f.getModifiers())
        ]
        kind = kind.getSuperclass()
    for field in fields:
        field.setAccessible(True)
    return fields


def _first(members: JavaObject, count: int) -> JavaObject:
    count = min(count, len(members))
    if isinstance(members, java("java.util.ArrayList")):
        return java("java.util.ArrayList")(members.subList(0, count))
    return java("java.util.Arrays").copyOf(members, count)
