"""An experiment of Weka's Experimenter as a job. Its XML is data, and no class in it is loaded."""

import re
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element

from wekaens.base.errors import InputError
from wekaens.data.readers.text import check_size, open_text, reading
from wekaens.data.readers.xrff import parsed_xml
from wekaens.recipe.job_file import Toml

_TASKS = {"ClassifierSplitEvaluator": "classification", "RegressionSplitEvaluator": "regression"}
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "'": "\\'", "\n": "\\n", "\t": "\\t"})


def job_of_experiment(path: Path) -> tuple[Toml, list[Path]]:
    """The job's keys, and its data files. Relative paths start at the XML file."""
    with reading(str(path), "utf-8"):
        check_size(path)
        with open_text(path, "utf-8") as stream:
            root = parsed_xml(stream.read())
        if not re.fullmatch(r"weka\.experiment\.(Remote)?Experiment", root.get("class", "")):
            raise InputError("This XML is no experiment. Save one from Weka's Experimenter.")
        try:
            job = _job(root)
        except (ValueError, IndexError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError("A setting of this experiment is damaged. Save it again.") from error
        names = [str(file.text).replace("\\", "/") for file in _child(root, "datasets")]
        if not names:
            raise InputError("The experiment has no data sets. Add some in the Experimenter.")
    return job, [path.parent / name for name in names]


def _job(root: Element) -> Toml:
    producer = _child(root, "resultProducer")
    protocol = _protocol(producer)
    own, of_evaluator, of_classifier = _levels(_options(producer))
    evaluator = _value(own, "-W").rpartition(".")[2]
    if evaluator not in _TASKS:
        raise _cannot_carry(evaluator, "Choose Classification or Regression")
    classifiers = [(_value(of_evaluator, "-W"), of_classifier)]
    if _text(root, "usePropertyIterator") == "true":
        varied = ".".join(_text(node, "property") for node in _child(root, "propertyPath"))
        if varied != "splitEvaluator.classifier":
            raise _cannot_carry(f"The iterator over {varied}", "Iterate over classifiers")
        listed = _child(root, "propertyArray")
        classifiers = [(node.get("class", ""), _options(node)) for node in listed]
    if not classifiers:
        raise InputError("The experiment has no classifiers. Add some in the Experimenter.")
    first, last = int(_text(root, "runLower")), int(_text(root, "runUpper"))
    return {
        "as_weka": True,
        "task": _TASKS[evaluator],
        **({"class": "first"} if _text(root, "classFirst") == "true" else {}),
        "seed": first,  # a run's number is its seed
        "protocol": protocol | {"repeats": last - first + 1},
        "methods": _methods(classifiers),
    }


def _protocol(producer: Element) -> Toml:
    kind, own = producer.get("class", "").rpartition(".")[2], _levels(_options(producer))[0]
    if kind == "CrossValidationResultProducer":
        return {"kind": "cv", "folds": int(_value(own, "-X"))}
    if kind != "RandomSplitResultProducer":
        raise _cannot_carry(kind, "Choose cross-validation or a percentage split")
    held_out = round(100 - float(_value(own, "-P")), 10)
    return {"kind": "ordered-split" if "-R" in own else "weka-split", "test_percent": held_out}


def _methods(classifiers: list[tuple[str, list[str]]]) -> Toml:
    titles = [name.rpartition(".")[2] for name, _ in classifiers]
    methods, seen = {}, Counter[str]()
    for title, (name, words) in zip(titles, classifiers, strict=True):
        seen[title] += 1
        unique = f"{title}-{seen[title]}" if titles.count(title) > 1 else title
        methods[unique] = {"weka": " ".join([name, *map(_quoted, words)])}
    return methods


def _quoted(word: str) -> str:
    return word if re.fullmatch(r"""[^\s"'\\]+""", word) else f'"{word.translate(_ESCAPES)}"'


def _levels(words: list[str]) -> tuple[list[str], list[str], list[str]]:
    """The options of the producer, of its evaluator, and of that one's classifier."""
    levels: tuple[list[str], list[str], list[str]] = ([], [], [])
    depth = 0
    for word in words:
        if word == "--" and depth < 2:
            depth += 1
        else:
            levels[depth].append(word)
    return levels


def _value(words: list[str], flag: str) -> str:
    return words[words.index(flag) + 1]


def _options(node: Element) -> list[str]:
    return [word.text for word in node.iterfind("object[@name='options']/object") if word.text]


def _child(node: Element, name: str) -> Element:
    if (found := node.find(f"object[@name='{name}']")) is None:
        raise InputError(f"The experiment has no {name}. Save it again from the Experimenter.")
    return found


def _text(node: Element, name: str) -> str:
    return node.findtext(f"object[@name='{name}']", "").strip()


def _cannot_carry(what: str, remedy: str) -> InputError:
    return InputError(f"{what} cannot be carried over. {remedy} in the Experimenter.")
