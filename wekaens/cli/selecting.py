"""`select`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wekaens.cli import parsing
from wekaens.cli.options import AsJson, Flag, takes
from wekaens.cli.terminal import show, table


@takes(
    "positive",
    parameters=Flag("--set KEY=VALUE", "A parameter of the selector.", list[str], parsing.settings),
)
def select(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="PREDICTIONS...",
            help="A run's validation file, with or without its test file; or files from Weka's "
            "AddClassification -distribution, one a member, or their folder.",
        ),
    ],
    method: Annotated[str, Option(metavar="M", help="A selector.")] = "greedy",
    seed: Annotated[
        int | None, Option(metavar="N", min=0, help="Default: the run's own, or else 0.")
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Choose members from stored predictions, with no JVM.

    wekaens select study/predictions/iris/bagged-r0-f0-* --method pareto --set max_size=3
    wekaens select members/ --json
    """
    import json

    from wekaens.api.selecting import read_predictions, with_positive
    from wekaens.core.scored import Scored
    from wekaens.selection.catalogue import make_selector, run_selector

    selector = make_selector(method, options.get("parameters", {}), Path())
    validation, test, run_seed = read_predictions(paths)
    seed = (run_seed or 0) if seed is None else seed
    validation = with_positive(validation, options.get("positive"))
    selection = run_selector(selector, validation, seed)
    names = [validation.names[index] for index in selection.members]
    on_test, metric = None, validation.headline
    if test is not None:
        on_test = metric.measure(Scored(selection.apply(test.proba), test.y, test.row_weights))
    if as_json:
        answer = {
            "method": method,
            "seed": seed,
            "members": selection.members.tolist(),
            "names": names,
            "weights": selection.weights.tolist(),
            "vote": selection.vote,
            "score": selection.score,
            f"test_{metric.name}": on_test,
            "evaluations": int(selection.evaluations),
            "trace": selection.trace,
            "front": selection.front,
        }
        show(json.dumps(answer))
        return
    weights = [f"{weight:.4f}" for weight in selection.weights]
    show(f"{method} keeps {len(names)} of {len(validation)} members; {selection.vote} vote.")
    show(
        table([("index", "weight", "member"), *zip(selection.members, weights, names, strict=True)])
    )
    if selector.heeds_positive and validation.positive is not None:
        show(f"Positive label: {validation.labels[validation.positive]}")
    score = metric.shown(selection.score)
    show(f"Validation {metric.title}: {score} (optimistic: selection used these rows)")
    if on_test is not None:
        show(f"Test {metric.title}: {metric.shown(on_test)}")
