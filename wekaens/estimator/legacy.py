"""What the model files of earlier releases do not say."""

import re
from typing import Any

from wekaens.selection.catalogue import built_in
from wekaens.store.model_file import ModelInfo


def arguments_of(info: ModelInfo) -> dict[str, Any]:
    """The recipe of release 0.2 lacks the group. Release 0.1 stored no recipe, and no pool."""
    if info.details.recipe:
        return {"group": info.header.group_column} | info.details.recipe
    if not info.parameters:
        return {"method": info.members[0].options, "filters": info.filters}
    method, parameters = built_in(info.parameters) or (info.method, None)
    return {"method": method, "parameters": parameters, "filters": info.filters}


def is_from_array(info: ModelInfo) -> bool:
    if info.details.from_array is not None:
        return info.details.from_array
    names = [*(column.name for column in info.header.features), *info.header.unused_columns]
    return bool(info.classes) and all(re.fullmatch(r"x\d+", name) for name in names)
