"""The headers that a trained Weka object holds, by which an edited manifest is found out."""

from collections import deque

from wekaens.bridge.jvm import JavaObject, java, java_errors
from wekaens.bridge.rows import RELATION, empty_instances
from wekaens.core.dataset import Header

# A header lies near the top of a model, above its many nodes.
_MOST_OBJECTS = 60


def contradicts(trained: JavaObject, header: Header) -> bool:
    """Does it hold headers of unfiltered training rows, of which none is this one?"""
    with java_errors("Checking the model"):
        expected = empty_instances(header.columns, header.class_index)
        held = [
            one
            for one in _instances_within(trained)
            # Learners rename a header that they filter, and boosting makes its class a number.
            if one.relationName() == RELATION and one.classIndex() >= 0
            if one.classAttribute().isNominal()
        ]
        return bool(held) and not any(expected.equalHeaders(one) for one in held)


def _instances_within(root: JavaObject) -> list[JavaObject]:
    found, waiting = [], deque([root])
    for _ in range(_MOST_OBJECTS):
        if not waiting:
            break
        current = waiting.popleft()
        if isinstance(current, java("weka.core.Instances")):
            found.append(current)
        elif isinstance(current, java("java.lang.Object[]")):
            waiting.extend(one for one in current[:1] if _may_hold_one(one))
        else:
            waiting.extend(one for one in _fields(current) if _may_hold_one(one))
    return found


def _may_hold_one(value: object) -> bool:
    if not isinstance(value, java("java.lang.Object")) or not hasattr(value, "getClass"):
        return False
    return str(value.getClass().getName()).lstrip("[L").startswith("weka.")


def _fields(owner: JavaObject) -> list[JavaObject]:
    values, kind = [], owner.getClass()
    while str(kind.getName()).startswith("weka."):
        for field in kind.getDeclaredFields():
            if not java("java.lang.reflect.Modifier").isStatic(field.getModifiers()):
                field.setAccessible(True)
                values.append(field.get(owner))
        kind = kind.getSuperclass()
    return values
