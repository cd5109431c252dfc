"""Columns and row weights in units that would leave Weka's trees at chance."""

from wekaens.base.arrays import column_values, is_sparse
from wekaens.core.decision import Decision
from wekaens.core.units import is_far_from_zero, is_tiny
from wekaens.data.infer.draft import Draft

_MOST_ROWS_TO_LOOK_AT = 20_000


def scale_small_weights(draft: Draft) -> Decision | None:
    """Weka takes weights as counts of rows, so that weights of 1/n would leave J48 one leaf."""
    weights = draft.data.weights
    if weights.max() < 1 or weights[weights > 0].mean() < 0.5:
        return Decision("small-weights", (), "reweigh", undo="as_weka")
    return None


def rescale_tiny_units(draft: Draft) -> Decision | None:
    """The columns are only named here. Each fold rescales them by its own training rows."""
    data = draft.data
    columns, step = data.schema.columns, len(data) // _MOST_ROWS_TO_LOOK_AT + 1
    names = tuple(
        columns[at].name
        for at in ([data.schema.class_index] if is_sparse(data.values) else range(len(columns)))
        if columns[at].kind == "numeric"
        and (is_tiny(values := column_values(data.values, at)[::step]) or is_far_from_zero(values))
    )
    return Decision("tiny-units", names, "rescale", undo="as_weka") if names else None
