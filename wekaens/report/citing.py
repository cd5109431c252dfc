"""The works that a run's paper cites. A comment before each entry names what it is cited for."""

import re
from collections.abc import Collection
from pathlib import Path

from wekaens.selection.catalogue import built_in
from wekaens.store.records import MethodRecord
from wekaens.study.results.results import Results


def _entries(topics: Collection[str]) -> list[str]:
    entries = Path(__file__).with_name("references.bib").read_text(encoding="utf-8").split("\n\n")
    return [entry.strip() for entry in entries if set(topics) & set(entry.splitlines()[0].split())]


def cite(*topics: str) -> str:
    keys = [re.findall(r"@\w+\{([^,]+),", entry)[0] for entry in _entries(topics)]
    return f"~\\cite{{{','.join(keys)}}}" if keys else ""


def topics_of(method: MethodRecord) -> list[str]:
    """Its selector, or the learner that it is."""
    if known := built_in(method.selector):
        return [known[0]]
    if method.taught_nodes:
        return ["distil"]
    return [] if method.selector else re.findall(r"[A-Z]\w+", " ".join(method.learners))


def references(results: Results) -> str:
    manifest, used = results.manifest, {"t-test", "ranks", "holm"}
    used.update(["weka"] if "Weka" in manifest.versions else [])
    used.update("openml" for data in manifest.datasets if data.openml)
    for method in manifest.methods:
        used.update(topics_of(method))
        if len(method.learners) == 1:
            used.update(re.findall(r"\w+", method.learners[0]))
    return "\n\n".join(_entries(used)) + "\n"
