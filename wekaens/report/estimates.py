"""A model's estimates in words, for the terminal, the pages and the calculator."""

from wekaens.base.errors import option
from wekaens.core.dataset import Schema
from wekaens.metrics.catalogue import METRICS, headline
from wekaens.store.model_details import Estimate
from wekaens.store.model_file import ModelInfo

_RARE, _MOST_CLASSES = 0.1, 12


def question_text(estimate: Estimate, schema: Schema) -> str:
    if estimate.question == "new group":
        return f"For a {estimate.column!r} that is not in the table"
    if estimate.question == "later time":
        return f"For a {estimate.column!r} later than those in the table"
    limits = [f"a known {schema.key_column!r}"] if schema.key_column else []
    limits += [f"a {schema.clock_column!r} within the table's range"] if schema.clock_column else []
    return f"For new rows with {' and '.join(limits)}" if limits else "For new rows"


def rare_class(info: ModelInfo) -> int | None:
    """The place of the rarest class, if a model could miss all of it and still seem accurate."""
    shares = info.details.class_shares
    present = [place for place, share in enumerate(shares) if share]
    rarest = min(present, key=shares.__getitem__, default=None)
    # Among many classes, each is small.
    return rarest if rarest is not None and shares[rarest] < min(_RARE, max(shares) / 2) else None


def estimate_lines(info: ModelInfo) -> list[str]:
    """For `fit` and `show`."""
    lines, estimates, rare = [], info.details.cautious_first, rare_class(info)
    names = dict.fromkeys(
        ["accuracy", "rmse", str(info.recipe.goal), "sensitivity", "specificity", "r2"]
    )
    is_plain = [one.question for one in estimates] == ["new rows"]
    for estimate in estimates:
        own, how = [], "Cross-fitted" if estimate is info.details.estimate else "Held-out"
        if estimate.folds:
            how = f"{'Nested ' * bool(info.parameters)}{estimate.folds}-fold CV"
        if rare is not None and estimate.found and (found := estimate.found[rare]) is not None:
            own.append(f"It finds {found:.1%} of the rare class {info.schema.labels[rare]!r}")
        for name in filter(estimate.figures.__contains__, names):
            value, low, high = map(METRICS[name].shown, estimate.figures[name])
            aside = f"{'an estimate for new rows; ' * is_plain}95% interval {low} to {high}"
            own.append(f"{how} {METRICS[name].title}: {value} ({aside})")
        title = f"{question_text(estimate, info.schema)}:"
        lines += own if is_plain else [title, *(f"  {line}" for line in own)]
    if not estimates:
        lines.append(
            f"It has no estimate for new rows. To get one, fit with {option('nested_cv', 5)}."
        )
    return lines + _baselines(info)


def estimate_sentences(info: ModelInfo) -> list[str]:
    """For readers who know nothing of wekaens."""
    metric, sentences = headline(info.schema.is_regression), []
    for estimate in info.details.cautious_first:
        figures = estimate.figures[metric.name]
        value, low, high = (
            f"{float(f'{x:.3g}'):,.10g}" if metric.has_unit else f"{x:.1%}" for x in figures
        )
        what = "its typical error (RMSE)" if metric.has_unit else "its accuracy"
        sentence = f"{question_text(estimate, info.schema)}, {what} is estimated at {value}"
        sentence += f" (95% interval {low} to {high})."
        pairs = zip(info.schema.labels, estimate.found, strict=False)
        found = sorted((share, label) for label, share in pairs if share is not None)
        shares = ", ".join(f"{share:.1%} of {label!r}" for share, label in found[:_MOST_CLASSES])
        rest = ", and more of each other class" * (len(found) > _MOST_CLASSES)
        sentences.append(sentence + (f" It finds {shares}{rest}." if found else ""))
    sentences = sentences or ["How well it does on new rows was not estimated."]
    return sentences + [f"{line}." for line in _baselines(info)]


def _baselines(info: ModelInfo) -> list[str]:
    details, metric, lines = info.details, headline(info.schema.is_regression), []
    if details.class_shares:
        share = max(details.class_shares)
        commonest = info.schema.labels[details.class_shares.index(share)]
        lines.append(f"Always answering {commonest!r} scores {share:.2%}")
    if (score := details.estimate.last_known_score) is not None:
        lines.append(
            f"Repeating the last known value has an {metric.title} of {metric.shown(score)}"
        )
    return lines
