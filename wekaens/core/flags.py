"""Messages name the command line's flags. In Python they name its arguments instead."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from wekaens.core.errors import WekaensError

_SPELT_OTHERWISE = {
    "--class": "target=",
    "--filter": "filters=[...]",
    "--package": "packages=[...]",
    **{f"--{name}": f"{name}=[...]" for name in ("ignore", "nominal", "text")},
    "--no-header": "no_header=True",
    "--no-digests": "no_digests=True",
    "--scaled": "scaled=True",
    "--bom": "bom=True",
    "--slow": "slow=True",
    "--cost fn=10,fp=1": 'cost={"fn": 10, "fp": 1}',
}
_VALUE = r"\d*:\d*|\d+(?:\.\d+)?|[.,](?= )|regression|average|g_mean|mixed|dmy|mdy"
_FLAG = re.compile(
    r"--set '?(?P<key>[\w.]+)=(?P<setting>\[[^]]*\]|[\w-]+)'?"
    r"""|(?P<users_text>(?<!\w)'[^']*'(?!\w)|"[^"]*"|`wekaens [^`]*`)"""
    rf"|--cost fn=10,fp=1|(?<![\w/-])--(?P<name>[a-z][a-z-]*)(?: (?P<value>{_VALUE}))?"
)


def with_arguments(message: str) -> str:
    """`--min-sensitivity 0.9` becomes `min_sensitivity=0.9`."""
    return _FLAG.sub(_argument, message)


def _argument(found: re.Match[str]) -> str:
    if found["users_text"] or found[0] in _SPELT_OTHERWISE:
        return _SPELT_OTHERWISE.get(found[0], found[0])
    if found["key"]:
        return f"{found['key']}={_literal(found['setting'])} in parameters"
    return f"{found['name'].replace('-', '_')}={_literal(found['value'] or '')}"


def _literal(value: str) -> str:
    return value if re.fullmatch(r"|N|\d[\d.]*|\[.*", value) else f'"{value}"'


@contextmanager
def for_python(instead: Mapping[str, str] | None = None) -> Iterator[None]:
    """Around a public function. `instead` has its own words for what it has no argument for."""
    try:
        yield
    except WekaensError as error:
        message = str(error)
        for flag, words in (instead or {}).items():
            message = message.replace(flag, words)
        error.args = (with_arguments(message),)
        raise
