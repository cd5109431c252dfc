"""From a table as read to a data set fit for training, one decision after another."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from wekaens.base.arrays import pick_columns
from wekaens.base.errors import InputError, option
from wekaens.base.notices import notice
from wekaens.core.dataset import Dataset
from wekaens.core.decision import Decision
from wekaens.data.infer import clocks, copies, identifiers, keys, targets, units
from wekaens.data.infer.draft import Draft
from wekaens.data.infer.labels import near_duplicate_labels
from wekaens.data.infer.roles import with_asked_roles
from wekaens.data.table import Table
from wekaens.options.recipe import Roles

Decide = Callable[[Draft], Decision | None]

# In order, each with the first that it applies to: "always"; "estimators", whose caller has
# picked the features and the folds; or only "tables". `as_weka` leaves just the first.
DECISIONS: list[tuple[Decide, Literal["always", "estimators", "tables"]]] = [
    (identifiers.leave_out_other_labels, "always"),
    (identifiers.leave_out_ids, "tables"),
    (keys.group_by_person, "tables"),
    (identifiers.leave_out_strings, "always"),
    (keys.group_by_fixing_key, "tables"),
    (clocks.follow_a_date, "tables"),
    (copies.keep_copies_together, "tables"),
    (keys.ask_about_a_new_key, "tables"),
    (clocks.ask_about_a_later_time, "tables"),
    (units.scale_small_weights, "estimators"),
    (units.rescale_tiny_units, "estimators"),
]


def training_data(
    table: Table, options: Roles, reads_text: bool = False, is_chosen: bool = False
) -> Dataset:
    """Give each column its role, and take the decisions that keep estimates honest.

    `reads_text` is for a method whose own filters or learners take string columns. With
    `is_chosen`, the caller has picked the features and the folds.
    """
    draft = with_asked_roles(table, targets.with_task(table, options), reads_text)
    (targets.check_numbers if draft.options.is_regression else targets.check_classes)(draft.data)
    skipped = ["tables", "estimators"] if options.as_weka else ["tables"] if is_chosen else []
    for decide, scope in DECISIONS:
        if scope not in skipped and (decision := decide(draft)):
            draft = draft.after(decision)
    if len(draft.kept) < 2:
        remedy = f", or name an ID in {option('keep')}" if draft.has("ignore") else ""
        raise InputError(f"No column is left to learn from. Add a numeric or nominal one{remedy}.")
    data, notices = draft.data, list(draft.notices)
    if unlabelled := len(table) - len(data):
        notices.append(notice("unlabelled-rows", rows=unlabelled))
    judged = {draft.target, *([] if skipped else draft.unnamed)}
    ids = (at for at in draft.kept if at not in judged and identifiers.is_id(draft, at))
    schema = replace(data.schema, identifiers=draft.names(ids), label_keys=keys.label_keys(data))
    notices += near_duplicate_labels(schema.columns)
    if unlabelled and options.as_weka and data.groups is None and data.times is None:
        whole = Dataset(schema, pick_columns(draft.table.values, draft.kept), table.weights)
        data = replace(data, with_unlabelled=whole)
    return replace(data, schema=schema, notices=tuple(schema.without_key_labels(notices)))
