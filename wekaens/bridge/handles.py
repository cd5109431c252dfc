"""Java functions made from method handles, so that loops over rows run inside the JVM."""

from functools import cache
from typing import Any

from wekaens.bridge.jvm import JavaObject, java

_PRIMITIVES = {
    "int": "java.lang.Integer",
    "double": "java.lang.Double",
    "void": "java.lang.Void",
}


def java_type(name: str) -> JavaObject:
    if name.endswith("[]"):
        return java("java.lang.reflect.Array").newInstance(java_type(name[:-2]), 0).getClass()
    return java(_PRIMITIVES[name]).TYPE if name in _PRIMITIVES else java(name).class_


def signature(returns: str, *arguments: str) -> JavaObject:
    types = java("java.lang.Class")[:]([java_type(name) for name in arguments])
    return java("java.lang.invoke.MethodType").methodType(java_type(returns), types)


def handles() -> JavaObject:
    return java("java.lang.invoke.MethodHandles")


@cache
def method(owner: str, name: str, returns: str, *arguments: str) -> JavaObject:
    lookup = handles().publicLookup()
    return lookup.findVirtual(java_type(owner), name, signature(returns, *arguments))


@cache
def constructor(owner: str, *arguments: str) -> JavaObject:
    return handles().publicLookup().findConstructor(java_type(owner), signature("void", *arguments))


def implement(interface: str, handle: JavaObject) -> JavaObject:
    proxies = java("java.lang.invoke.MethodHandleProxies")
    return proxies.asInterfaceInstance(java_type(interface), handle)


@cache
def function(interface: str, owner: str, name: str, returns: str) -> JavaObject:
    """`owner::name` as an instance of `java.util.function.<interface>`."""
    return implement(f"java.util.function.{interface}", method(owner, name, returns))


@cache
def private_field(owner: str, name: str) -> JavaObject:
    return _inherited_field(java_type(owner), name)


def field(holder: JavaObject, name: str) -> Any:
    """The value of a private field, which the object's class may inherit."""
    return _inherited_field(holder.getClass(), name).get(holder)


def set_field(holder: JavaObject, name: str, value: object) -> None:
    _inherited_field(holder.getClass(), name).set(holder, value)


@cache
def _inherited_field(kind: JavaObject, name: str) -> JavaObject:
    for found in kind.getDeclaredFields():
        if found.getName() == name:
            found.setAccessible(True)
            return found
    return _inherited_field(kind.getSuperclass(), name)


def class_name(one: JavaObject) -> str:
    return str(one.getClass().getSimpleName())
