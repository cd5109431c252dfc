"""A model in words."""

from typing import TYPE_CHECKING

from wekaens.base.errors import counted, listing
from wekaens.cli.terminal import show, table
from wekaens.core.left_out import in_brief, left_out_notices

if TYPE_CHECKING:
    from wekaens.pruning.pruning import Pruning
    from wekaens.store.model_file import ModelInfo


def summarise(info: "ModelInfo") -> None:
    """What `fit` says."""
    _describe(info, in_full=False)
    late, names = in_brief(info.left_out)
    for one in late:
        show(f"Left out: {one}")
    if names:
        show(f"Left out: {listing(names)}. `wekaens show` says why.")


def describe(info: "ModelInfo") -> None:
    """What `show` says."""
    _describe(info, in_full=True)
    for options in info.filters:
        show(f"Filter: {options}")
    for one in left_out_notices(info.left_out):
        show(f"Left out: {one}")
    for decision in info.schema.decisions:
        show(f"Decided: {decision.notice}")
    show_odds_ratios(info)


def show_odds_ratios(info: "ModelInfo") -> None:
    if not info.details.odds_ratios:
        return
    first_labels = {
        f"{column.name}={label}": column.labels[0]
        for column in info.schema.features
        for label in column.labels
    }
    rows = [
        (
            name,
            f"{ratio:.4f}" if 1e-3 < ratio < 1e6 else f"{ratio:.3e}",
            first_labels.get(name, "one unit less"),
        )
        for name, ratio in info.details.odds_ratios.items()
    ]
    show(table([("input", f"odds ratio for {info.schema.positive!r}", "against"), *rows]))


def _describe(info: "ModelInfo", in_full: bool) -> None:
    from wekaens.report.estimates import estimate_lines

    schema, models = info.schema, sum(member.models for member in info.members)
    if schema.is_regression:
        show(f"Target: {schema.target.name}, a number")
    else:
        show(f"Class: {schema.target.name}, with labels {listing(schema.labels)}")
    if schema.positive is not None:
        show(f"Positive label: {schema.positive!r}")
    grouped = f", in groups by {schema.group_column!r}" if schema.group_column else ""
    features = counted(len(schema.features), "feature")
    show(f"Trained on {counted(info.rows, 'row')} and {features}{grouped}")
    for name, identity in info.packages.items():
        show(f"Needs the Weka package {name} {identity}")
    size = f"{counted(len(info.members), 'member')} ({counted(models, 'model')})"
    show(f"Method: {info.method}, {size}, {info.vote} vote")
    rows = [("#", "weight", "member", "options")]
    for place, (member, weight) in enumerate(zip(info.members, info.weights, strict=True), start=1):
        cap = f" ({member.row_cap:,} rows)" if member.row_cap else ""
        rows.append((str(place), f"{weight:.4f}", member.name + cap, member.options))
    show(table(row if in_full else row[:-1] for row in rows))
    if tuned := info.details.tuned:
        show(f"Tuned: {', '.join(f'{key}={value}' for key, value in tuned.items())}")
    _combiners(info)
    show("\n".join(estimate_lines(info)))


def _combiners(info: "ModelInfo") -> None:
    from wekaens.selection.catalogue import COMBINERS

    for step in info.combiners:
        show(COMBINERS[step.kind].remark.format(label=info.schema.positive, **step.values))


def describe_pruning(found: "Pruning") -> None:
    from wekaens.metrics.catalogue import METRICS

    metric = METRICS[found.metric]
    rows = [
        ("members", *map(str, found.members)),
        ("nodes", *("n/a" if count is None else f"{count:,}" for count in found.nodes)),
        ("bytes", *(f"{size:,}" for size in found.file_bytes)),
        ("microseconds a row", *(f"{1e6 * seconds:.1f}" for seconds in found.seconds_a_row)),
    ]
    rows += [(metric.title, *map(metric.shown, found.score))] if found.score else []
    show(table([("", "before", "after"), *rows]))
    how = "differ by an RMSE of {} on" if metric.has_unit else "agree on {} of"
    where = (
        "the test rows" if found.agreement_on == "test rows" else "made-up rows that were held back"
    )
    show(f"The two {how.format(metric.shown(found.agreement))} {where}.")
    if found.score and found.interval:
        changes = found.score[1] - found.score[0], *found.interval
        change, low, high = (
            f"{x:+.4g}" if metric.has_unit else f"{100 * x:+z.2f}" for x in changes
        )
        unit = "" if metric.has_unit else " points"
        scored = (
            "of --test"
            if found.agreement_on == "test rows"
            else "that did not choose their members"
        )
        show(
            f"On {counted(found.rows, 'row')} {scored}, the {metric.title} changes by "
            f"{change}{unit} (95% interval {low} to {high})."
        )
    else:
        show("To score both models, give rows that neither has seen with --test.")
    if found.random_score is not None:
        show(
            f"Whole members at random, at the same size, score {metric.shown(found.random_score)}."
        )
    if max(found.votes.values(), default=1) > 1:
        show("Weka has no weights for members, so a heavier one stands in the model several times.")
