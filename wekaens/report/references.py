"""The references of a run's methods. In references.bib, a line above each names what it is for."""

import re
from pathlib import Path

from wekaens.selection.catalogue import built_in
from wekaens.study.results import Results


def references(results: Results) -> str:
    used = {"tests"}
    for method in results.manifest.methods:
        if known := built_in(method["selector"]):
            used.add(known[0])
        if len(learners := method["pool"]["learners"]) == 1:
            used.update(re.findall(r"\w+", learners[0]["weka"] or ""))
    entries = Path(__file__).with_name("references.bib").read_text(encoding="utf-8").split("\n\n")
    wanted = [entry.strip() for entry in entries if used & set(entry.splitlines()[0].split())]
    return "\n\n".join(wanted) + "\n"
