"""A race: every learner is tried on the first folds, and only those that help there go on."""

from collections.abc import Callable

import numpy as np

from wekaens.bridge.queue import Lane
from wekaens.core.listener import Listener
from wekaens.selection.greedy import Greedy
from wekaens.training.sweep import Contest, Trainer
from wekaens.training.validation import Validation

# It is judged on the first folds that hold so many rows, but on no more than half of them.
_ROWS = 100
_JUDGE = Greedy(steps=25, max_size=8, best_prefix=False)


def race(
    contests: list[Contest],
    trainer: Trainer,
    validation: Validation,
    lane: Lane,
    listener: Listener,
    is_late: Callable[[], bool],
) -> list[Contest]:
    """Those that greedy selection takes. They start in the order given."""
    tests = [part.split.test for part in validation.parts(0)]
    enough = int(np.searchsorted(np.cumsum([len(test) for test in tests]), _ROWS)) + 1
    parts = min(enough, max(len(tests) // 2, 1))

    def begin(contest: Contest) -> None:
        trainer.begin(contest, parts)
        tried = sum(one.begun is not None for one in contests)
        listener.progress(f"{tried}/{len(contests)} learners tried on a first fold")

    def drop_the_late() -> bool:
        late = [one for one in contests if not one.begun and not one.failures] if is_late() else []
        for contest in late:
            contest.is_late = True
        return bool(late)

    lane.map_until(begin, contests, drop_the_late)
    in_order = sorted(contests, key=lambda one: one.place)
    begun = [(one, one.begun) for one in in_order if one.begun and not one.is_late]
    if not begun:
        return []
    rows = np.unique(np.concatenate(tests[:parts]))
    predictions = validation.predictions([attempt.outputs for _, attempt in begun], rows=rows)
    chosen = _JUDGE.select(predictions, np.random.default_rng(0)).members
    return [begun[index][0] for index in chosen]
