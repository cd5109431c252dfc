"""Seeds and keys, derived from content so that they do not depend on threads or order."""

import hashlib
import json


def key_of(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def derive_seed(*parts: object) -> int:
    return int(key_of(*parts)[:8], 16)


def stage_seeds(seed: int, fold: int = 0) -> tuple[int, int]:
    """For a pool and a selector. All pools draw alike, and all selectors: luck favours none."""
    return derive_seed(seed, fold, "pool"), derive_seed(seed, fold, "selection")
