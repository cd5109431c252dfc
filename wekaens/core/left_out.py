"""A learner that is not in its pool, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from wekaens.base.notices import Notice, notice


@dataclass(frozen=True)
class LeftOut:
    learner: str
    reason: Literal["failed", "unfit", "late", "unknown"]
    # What the learner or Weka said.
    detail: str = ""
    # If it was late: the places in the pool that did finish.
    finished: tuple[int, ...] = ()


def left_out_notices(left_out: Sequence[LeftOut]) -> list[Notice]:
    """One for each learner, but that all the late ones share one."""
    notices = [
        notice("unknown", text=one.detail)
        if one.reason == "unknown"
        else notice(f"learner-{one.reason}", learner=one.learner, detail=one.detail)
        for one in left_out
        if one.reason != "late"
    ]
    if late := [one for one in left_out if one.reason == "late"]:
        again = {"pool.only": late[0].finished}
        notices.append(notice("learners-late", learners=(one.learner for one in late), again=again))
    return notices


def in_brief(left_out: Sequence[LeftOut]) -> tuple[list[Notice], list[str]]:
    """The notice of any late learners, and just the names of the others."""
    names = (one.learner for one in left_out if one.reason in ("failed", "unfit"))
    late = [one for one in left_out if one.reason == "late"]
    return left_out_notices(late), list(dict.fromkeys(names))
