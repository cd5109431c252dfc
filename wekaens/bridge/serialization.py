"""Java objects to bytes and back. Bytes from a user's file may name only known classes."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import chain, pairwise

import jpype

from wekaens.base.errors import InputError
from wekaens.bridge import handles
from wekaens.bridge.installs import weka_version
from wekaens.bridge.jvm import JavaObject, java, java_errors, reason

_ALLOWED = (
    # These would go on to read more objects, from their own bytes or from a file.
    "!weka.core.SerializedObject",
    "!weka.classifiers.misc.SerializedClassifier",
    "!weka.classifiers.misc.InputMappedClassifier",
    "!weka.gui.**",
    "!weka.knowledgeflow.**",
    "weka.**",
    *(f"java.lang.{name}" for name in ("Boolean", "Double", "Enum", "Integer", "Long")),
    *(f"java.lang.{name}" for name in ("Number", "Object", "String", "StringBuffer")),
    *(f"java.util.{name}" for name in ("ArrayList", "BitSet", "HashMap", "HashSet", "Hashtable")),
    *(f"java.util.{name}" for name in ("LinkedHashMap", "LinkedList", "Map$Entry", "Random")),
    *(f"java.util.{name}" for name in ("Vector", "TreeMap", "TreeSet", "Stack", "regex.Pattern")),
    "java.io.File",  # a path, which loading does not open
    # The format of a date column.
    *(f"java.text.{name}" for name in ("DateFormat", "DateFormatSymbols", "SimpleDateFormat")),
    *(f"java.text.{name}" for name in ("DecimalFormat", "DecimalFormatSymbols", "Format")),
    *(f"java.util.{name}" for name in ("Calendar", "GregorianCalendar", "Date", "Locale")),
    *(f"java.util.{name}" for name in ("SimpleTimeZone", "TimeZone")),
    *("java.text.NumberFormat", "java.math.RoundingMode", "sun.util.calendar.ZoneInfo"),
    "java.util.concurrent.atomic.AtomicInteger",
    "no.uib.cipr.matrix.*",
)
_WRAPPER = "weka.core.SerializedObject"
_STREAM, _STRING_MARKS = b"\xac\xed\x00\x05", (b"\x74", b"\x7c")
_STREAM_OR_GZIP = re.compile(_STREAM + b"|\x1f\x8b\x08")
_FILTER = "java.io.ObjectInputFilter"
_install_lock = threading.Lock()


def to_bytes(*objects: JavaObject) -> bytes:
    with java_errors("Saving a model"):
        buffer = java("java.io.ByteArrayOutputStream")()
        everything = java("java.lang.Object")[:](objects)
        java("weka.core.SerializationHelper").writeAll(buffer, everything)
        return bytes(memoryview(buffer.toByteArray()))


def _source(data: bytes) -> JavaObject:
    return java("java.io.ByteArrayInputStream")(jpype.JByte[:](data))


def from_own_bytes(data: bytes) -> JavaObject:
    """Read what is trusted, such as what this process wrote a moment ago."""
    with java_errors("Loading a model"):
        return java("weka.core.SerializationHelper").read(_source(data))


def copy_of(original: JavaObject) -> JavaObject:
    return from_own_bytes(to_bytes(original))


class RefusedClassError(InputError):
    """The bytes name a class that is not on the allow-list."""


def from_foreign_bytes(data: bytes, expected_class: str, more: Iterable[str] = ()) -> JavaObject:
    """`more` are the classes of the packages that the model names."""
    return foreign_objects(data, expected_class, more)[0]


def foreign_objects(
    data: bytes | Callable[[], Iterator[bytes]],
    expected_class: str,
    more: Iterable[str],
    most: int = 1,
) -> list[JavaObject]:
    """The first is of the class expected. A large file comes in pieces, to save memory."""
    pieces = partial(iter, [data]) if isinstance(data, bytes) else data
    ends = pairwise(chain([b""], pieces()))
    has_wrapper = any(_WRAPPER.encode() in last[-len(_WRAPPER) :] + piece for last, piece in ends)
    plain_names = (name for name in more if re.fullmatch(r"[\w.$]+", name))
    wrapper = [_WRAPPER] if has_wrapper and _wraps_only_text(b"".join(pieces())) else []
    patterns = ";".join([*wrapper, *_ALLOWED, *plain_names, "!*"])
    allow_list = java(f"{_FILTER}$Config").createFilter(patterns)
    with java_errors("Java could not read it", InputError), _on_this_thread(allow_list):
        try:
            stream = java("weka.core.SerializationHelper").getObjectInputStream(
                _source(data) if isinstance(data, bytes) else _stream_of(data())
            )
            stream.setObjectInputFilter(allow_list)
            loaded = [stream.readObject()]
            with suppress(java("java.io.EOFException")):
                loaded += (stream.readObject() for _ in range(most - 1))
        except jpype.JException as error:
            is_refused = "REJECTED" in reason(error)  # Java has no type for a filter's refusal
            if isinstance(error, java("java.io.InvalidClassException")) and not is_refused:
                raise InputError(
                    f"another version of Weka saved it. Train it again in Weka {weka_version()}"
                ) from error
            if not is_refused:
                raise
            raise RefusedClassError(
                "it holds a Java class that is not on the allow-list"
            ) from error
    if not isinstance(loaded[0], java(expected_class)):
        raise InputError(f"it holds something other than a {expected_class}")
    return loaded


def _stream_of(pieces: Iterator[bytes]) -> JavaObject:
    """An empty piece marks the end, so that Java can be told whether there is more."""
    waiting = [next(pieces, b"")]

    def following() -> JavaObject:
        waiting.append(next(pieces, b""))
        return _source(waiting.pop(0))

    methods = {"hasMoreElements": lambda: bool(waiting[0]), "nextElement": following}
    joined = java("java.io.SequenceInputStream")(
        jpype.JProxy("java.util.Enumeration", dict=methods)
    )
    return java("java.io.BufferedInputStream")(joined)


def _wraps_only_text(data: bytes) -> bool:
    """Weka keeps a label of over 200 characters as a stream within the stream, to read later.

    No filter sees that. Such a stream is an array of bytes, packed or not, which lies whole in
    `data` behind its length. So every array that begins as a stream must go on as a plain string.
    """
    for found in _STREAM_OR_GZIP.finditer(data, 4):
        start = found.start()
        end = start + int.from_bytes(data[start - 4 : start])
        if end > len(data):
            continue
        head = data[start : min(start + 5, end)]
        if not head.startswith(_STREAM):
            try:
                unpacked = java("java.util.zip.GZIPInputStream")(_source(data[start:end]))
                head = bytes(memoryview(unpacked.readNBytes(5)))
            except jpype.JException:  # these bytes only happen to begin as gzip does
                continue
        if head.startswith(_STREAM) and head[4:] not in _STRING_MARKS:
            return False
    return True


@contextmanager
def _on_this_thread(strict: JavaObject) -> Iterator[None]:
    """Apply a filter also to any stream that an object opens while it is being read."""
    with _install_lock:
        current = _thread_filter()
    current.set(strict)
    try:
        yield
    finally:
        current.remove()


@cache
def _thread_filter() -> JavaObject:
    """Install a JVM-wide filter that defers to a thread-local one, and return the latter.

    The JVM-wide filter is permanent, and a strict one would break Weka's own copying.
    """
    config, combinators = java(f"{_FILTER}$Config"), handles.handles()
    lenient = combinators.constant(handles.java_type(_FILTER), config.createFilter("*"))
    supplier = handles.implement("java.util.function.Supplier", lenient)
    current = java("java.lang.ThreadLocal").withInitial(supplier)
    getter = handles.method("java.lang.ThreadLocal", "get", "java.lang.Object").bindTo(current)
    check = handles.method(_FILTER, "checkInput", f"{_FILTER}$Status", f"{_FILTER}$FilterInfo")
    deferring = combinators.collectArguments(check, 0, getter.asType(handles.signature(_FILTER)))
    if config.getSerialFilter() is None:  # a host program's own filter stays
        config.setSerialFilter(handles.implement(_FILTER, deferring))
    return current
