"""LibSVM's sparse format: a class, and then `index:value` pairs."""

import io
from typing import TextIO

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from wekaens.base import limits
from wekaens.base.errors import InputError
from wekaens.core.dataset import Column, Schema
from wekaens.data.table import Table


def read_libsvm(stream: TextIO, model: Schema | None) -> Table:
    """A column is named after its index, so that files which count from 0 and 1 never mix."""
    text = stream.read().encode()
    try:
        values, y = load_svmlight_file(io.BytesIO(text), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"Not in LibSVM's format ({error}). Each line is a number, and then index:value "
            "pairs in rising order."
        ) from error
    if not len(y):
        raise InputError("The file has no rows. Add the data.")
    limits.ATTRIBUTES.check(values.shape[1], "The highest index")
    indices = list(range(0 if (values.indices == 0).any() else 1, values.shape[1]))
    if model:  # a feature that no row has is zero, and one that training lacked is of no use
        numbers = [column.name.removeprefix("att") for column in model.features]
        indices = [int(number) for number in numbers if number.isdecimal()]
        values.resize(len(y), max(values.shape[1], max(indices, default=0) + 1))
    table = sparse.csr_array(sparse.hstack([values[:, indices], y[:, None]])).sorted_indices()
    columns = (*(Column(f"att{index}") for index in indices), Column("class"))
    return Table(columns, table, np.ones(len(y)), is_wekas=True).with_finite_values()
