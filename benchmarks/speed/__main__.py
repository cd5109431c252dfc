"""python -m benchmarks.speed [GROUP...], on a machine that does nothing else."""

import sys
from statistics import median

from benchmarks.speed import jvm_work, processes, release, selection
from benchmarks.tables import print_header, print_row

GROUPS = {
    "help": processes.help_text,
    "greedy": selection.greedy,
    "ants": selection.ants,
    "dynamic": selection.dynamic,
    "vote": jvm_work.vote,
    "sweep": jvm_work.sweep,
    "forest": processes.forest,
    "hsdu": processes.hsdu,
    "small": release.small_commands,
    "large-file": release.large_file,
    "many-tasks": release.many_tasks,
    "hsdu-runs": release.hsdu_runs,
}


def main(names: list[str]) -> None:
    print_header("Work", "Against", "Median s", "Ratio (range)")
    for name in names or GROUPS:
        for row in GROUPS[name]():
            race = row.race
            ours, theirs = (race.first, race.second) if row.is_cost else (race.second, race.first)
            unit = "of its time" if row.is_cost else "times as fast"
            print_row(
                [
                    row.work,
                    row.against,
                    f"{median(ours):.3g} against {median(theirs):.3g}",
                    f"{race.ratio:.3g} {unit} ({min(race.ratios):.3g} to {max(race.ratios):.3g})",
                ]
            )


if __name__ == "__main__":
    main(sys.argv[1:])
