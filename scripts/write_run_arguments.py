"""Write the stub by which editors and type checkers know the arguments of `wekaens.run`."""

from pathlib import Path
from typing import get_args, get_type_hints

from wekaens.options import verbs
from wekaens.options.recipe import Flag

STUB = Path(verbs.__file__).with_name("run_arguments.pyi")
_TOP = """# Written from RunOptions by scripts/write_run_arguments.py. Change that class instead.

from typing import Any, TypedDict

class RunArguments(TypedDict, total=False):
"""


def stub_text() -> str:
    lines = []
    for name, hint in get_type_hints(verbs.RunOptions, include_extras=True).items():
        if name == "methods":  # `run` takes more kinds of those than the command does
            continue
        plain = hint
        while get_args(plain):
            plain = get_args(plain)[0]
        lines.append(f"{name}: {plain.__name__ + ' | None' if plain in (bool, float) else 'Any'}")
        lines += [f'"""{flag.help}"""' for flag in get_args(hint) if isinstance(flag, Flag)]
    return _TOP + "".join(f"    {line}\n" for line in lines)


if __name__ == "__main__":
    STUB.write_text(stub_text(), encoding="utf-8")
