"""What the names of columns, files and folders say."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from nnstudio.core.reading.labels import label_key

LABEL = re.compile(
    r"(fault_?)?(class(es)?|labels?|type|category|condition|state|status|target|diagnosis|digit)|"
    r"fault|.*(类别|类型|标签|状态|工况)|故障|分类",
    re.I,
)
ID = re.compile(r"(.*[ _])?id|name|file|recording|subject|patient|trial|run|.*编号|文件名?", re.I)
COUNTER = re.compile(r"index|no\.?|n|#|samples?|point|序号|采样点", re.I)
TIME = re.compile(
    r"(t|time|timestamp|times|seconds?|secs?|时间|时刻)[ _]*"
    r"[(（\[/]?\s*(?P<unit>[mµμun]?s|sec|min|h|毫?秒|分钟?|小时)?[)）\]]?",
    re.I,
)
SECONDS = {
    "ms": 1e-3,
    "毫秒": 1e-3,
    "us": 1e-6,
    "µs": 1e-6,
    "μs": 1e-6,
    "ns": 1e-9,
    "min": 60,
    "分": 60,
    "分钟": 60,
    "h": 3600,
    "小时": 3600,
}
_UNNAMED = re.compile(r"Column \d+|\d+")
_NUMBER = re.compile(r"-?\d[\d.:]*(?:e-?\d+)?")
_NUMBERED = re.compile(r"(.*?)[\s_.#(（-]*(\d+)[)）]?")
_SPLITS = re.compile(
    r"(seg_)?(train(ing)?|test(ing)?|val|valid(ation)?|dev)([ _-]?(set|data|images))?|(训练|测试|验证)(集|数据|样本)?",
    re.I,
)


def unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(name))


def families(names: Iterable[str]) -> dict[str, list[str]]:
    """Names that differ only in their numbers, under what they share."""
    found = defaultdict(list)
    for name in names:
        if _NUMBER.search(name):
            found[_NUMBER.sub("", name).strip(" _.-()[]")].append(name)
    return {stem: _in_order(members) for stem, members in found.items() if len(members) > 1}


def _in_order(names: list[str]) -> list[str]:
    """Some programs sort their columns as text: x1, x10, x11, x2."""
    numbers = {int(match[2]): name for name in names if (match := _NUMBERED.fullmatch(name))}
    counted = len(numbers) == len(names) and max(numbers) - min(numbers) == len(names) - 1 and min(numbers) <= 1
    return [numbers[number] for number in sorted(numbers)] if counted else names


def classes_of_headings(names: Sequence[str]) -> list[str] | None:
    """Normal_1 and Normal_2 are one class only if the other headings count up in the same way."""
    names = [base if (base := re.sub(r" \(\d+\)$", "", name)) in names else name for name in names]
    stems = stems_of(names)
    numbers = defaultdict(list)
    for name, stem in zip(names, stems, strict=True):
        numbers[stem].append(int(match[2]) if (match := _NUMBERED.fullmatch(name)) else -1)
    if all(map(unnamed, names)) or (len(numbers) == 1 and (len(names) > 12 or len(names) == 1)):
        return None

    def count_up(values: list[int]) -> bool:
        return min(values) in (0, 1) and sorted(values) == list(range(min(values), min(values) + len(values)))

    counted = all(map(count_up, numbers.values())) or count_up([n for values in numbers.values() for n in values])
    repeated = sum(len(values) > 1 for values in numbers.values())
    return stems if counted and repeated > 1 else list(names)


def classes_of_files(stems: Sequence[str]) -> list[str]:
    """Numbered names such as cat.17 and dog.4 give cat and dog, if a few such words cover many files."""
    words = stems_of(stems)
    return words if 1 < len(set(words)) <= len(stems) / 5 else classes_of_headings(stems) or list(stems)


def stems_of(names: Sequence[str]) -> list[str]:
    """Each name without the number at its end."""
    return [match[1] if (match := _NUMBERED.fullmatch(name)) and match[1] else name for name in names]


def only_splits(names: Iterable[str | None]) -> bool:
    return all(_SPLITS.fullmatch(name) for name in names if name)


def classes_of_folders(folders: Sequence[tuple[str, ...]]) -> tuple[list[str | None], list[str]]:
    """Each file's class, from the folders that it lies in; and those such as “train” that were looked through."""
    distinct = set(folders)
    # A last folder called “train” may hold pictures of trains.
    depths = {at for parts in distinct for at, part in enumerate(parts[:-1]) if _SPLITS.fullmatch(part)}
    splits = {(at, p) for parts in distinct for at, p in enumerate(parts) if at in depths and _SPLITS.fullmatch(p)}
    left = {parts: [part for at, part in enumerate(parts) if (at, part) not in splits] for parts in distinct}
    while len({rest[0] for rest in left.values() if rest}) == 1 and (
        all(left.values()) or any(len(rest) > 1 for rest in left.values())
    ):
        left = {parts: rest[1:] for parts, rest in left.items()}
    spelling = {label_key(rest[0]): rest[0] for rest in sorted(left.values()) if rest}
    found = {parts: spelling[label_key(rest[0])] if rest else None for parts, rest in left.items()}
    return [found[parts] for parts in folders], sorted({part for _, part in splits})
