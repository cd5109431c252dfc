"""What only the files of earlier releases need."""

from collections.abc import Mapping
from typing import Any

from wekaens.core.seeds import key_of

_SEALED = (
    *("header", "classes", "members", "weights", "vote"),
    *("chain_of_model", "combiners", "packages"),
)


def is_intact(manifest: Mapping[str, Any], seal: str | None) -> bool:
    """Release 0.2 sealed a list of a model's fields, in its details, and 0.1 sealed nothing."""
    if seal is None:
        return manifest["versions"]["wekaens"] == "0.1.0"
    return seal == key_of({name: manifest[name] for name in _SEALED if name in manifest})
