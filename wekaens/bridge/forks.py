"""Noticing a fork after Java has started. It is imported first of all, so it imports no Java."""

import gc
import os
import sys

_is_forked = False


def is_forked() -> bool:
    """Is this process a copy of one that ran Java? It then has none of Java's threads."""
    return _is_forked


def _note_fork() -> None:
    global _is_forked
    _is_forked = "jpype" in sys.modules and sys.modules["jpype"].isJVMStarted()
    if _is_forked:
        # Freeing an inherited Java object calls Java, and would wait for ever if the fork came
        # while Java was collecting garbage. Frozen objects are never freed by the collector.
        gc.freeze()
        # JPype has Java collect garbage when Python does, which would wait for those threads.
        gc.callbacks[:] = [
            callback
            for callback in gc.callbacks
            if "jpype" not in str(getattr(callback, "__self__", ""))
        ]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
