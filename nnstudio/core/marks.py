"""A column in which the user has marked the rows to test on."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from pandas import Series

from nnstudio.core.reading import convert, label_key
from nnstudio.sdk import Array, Text, UserError, kind_of

_SET = r"[_-]?(set|data|samples?|集|样本|数据|组)?"
_TEST = re.compile(rf"(test|testing|hold-?out|测试){_SET}")
_TRAIN = re.compile(rf"(train|training|训练){_SET}")
_YES, _NO = {"1", "true", "yes", "是"}, {"0", "false", "no", "否"}


def only_marks_rows(column: Series[Any]) -> bool:
    """Whether it says “train” or “test”, and at most one thing more, such as “validation”."""
    if kind_of(column) != "text" or column.nunique() > 3:
        return False
    keys = [label_key(str(word)) for word in column.dropna().unique()]
    return any(map(_TRAIN.fullmatch, keys)) and any(map(_TEST.fullmatch, keys))


def marked_rows(column: Series[Any]) -> Array:
    """The positions of the test rows."""
    words, heading = convert(column, "text")[0], label_key(str(column.name))
    keys = {word: label_key(word) for word in words.dropna().unique()}
    # Under a heading such as “is_train”, a 1 says the opposite.
    training = re.search("train|训练", heading) and not re.search("test|测试", heading)
    flags = _NO if training else _YES
    test = np.flatnonzero(words.isin([word for word, key in keys.items() if key in flags or _TEST.fullmatch(key)]))
    if len(test) < 2 and not training:
        message = Text(
            "“{name}” must have “test”, 测试 or 1 in at least two rows, to mark them for testing.", name=column.name
        )
        raise UserError(message)
    if len(test) < 2 or ({"1", "2"} <= {*keys.values()} and len(test) > len(column) / 2):  # 1 may stand for training
        message = Text(
            "It is not clear which rows “{name}” marks for testing. Write “test” in those.", name=column.name
        )
        raise UserError(message)
    return test
