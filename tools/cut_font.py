"""Cuts our Chinese font from Debian's fonts-noto-cjk: the characters of GB 2312. Needs `pip install fonttools`."""

from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTCollection

from nnstudio_resources import FOLDER

SOURCE = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")
NAMES = {1: "NN Studio Han", 3: "NNStudioHan", 4: "NN Studio Han", 6: "NNStudioHan"}  # by OpenType's name id
FURTHER = "—–·⁴²³"


def main() -> None:
    font = next(each for each in TTCollection(SOURCE).fonts if each["name"].getDebugName(1) == "Noto Sans CJK SC")
    pairs = (bytes([row, cell]) for row in range(0xA1, 0xF8) for cell in range(0xA1, 0xFF))
    cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, name_IDs=["*"]))
    cutter.populate(text=FURTHER + "".join(pair.decode("gb2312", "replace")[0] for pair in pairs))
    cutter.subset(font)
    for record in font["name"].names:
        record.string = NAMES.get(record.nameID, record.string)
    font["CFF "].cff.fontNames = [NAMES[6]]
    font.save(FOLDER / "fonts" / "NNStudioHan.otf")


if __name__ == "__main__":
    main()
