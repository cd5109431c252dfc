"""Every stored format carries a version."""

from wekaens.base.errors import InputError


def check_format(found: object, supported: int, what: str) -> None:
    if isinstance(found, bool) or not isinstance(found, int) or found < 1:
        raise InputError(f"{what} has no valid format version. It should say format = {supported}.")
    if found > supported:
        raise InputError(
            f"{what} has format {found}, which is newer than the {supported} that this wekaens "
            "reads. Upgrade wekaens."
        )
