"""The fonts in which figures are drawn."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fontTools import subset
from fontTools.ttLib import TTFont
from matplotlib import font_manager

from wekaens.report.style import label

_FONT, _LATIN = "DejaVu Sans", "DejaVu Sans Latin"


@cache
def _add_latin_part() -> TemporaryDirectory[str]:
    """Each PDF cuts its letters out of the font, which is slow with the whole one."""
    font, folder = TTFont(font_manager.findfont(_FONT)), TemporaryDirectory(prefix="wekaens-")
    dropped = ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    cutter = subset.Subsetter(subset.Options(drop_tables=dropped, legacy_kern=True))
    cutter.populate(
        text="".join(map(chr, range(32, 256))) + "\N{MINUS SIGN}\N{HORIZONTAL ELLIPSIS}"
    )
    cutter.subset(font)
    # By their numbers: the family and the full name, the style, and the name in PostScript.
    names = dict.fromkeys([1, 4, 16], _LATIN) | dict.fromkeys([2, 17], "Regular")
    names[6] = _LATIN.replace(" ", "")
    for record in font["name"].names:
        record.string = names.get(record.nameID, record.string)
    font.save(path := Path(folder.name, "latin.ttf"))
    font_manager.fontManager.addfont(path)
    return folder  # which lasts as long as it is cached


def fonts_for(texts: Iterable[str]) -> tuple[list[str], bool]:
    """Font families for these texts, and whether they have every character."""

    def lacking(path: Any, characters: set[str]) -> set[str]:
        font = font_manager.get_font(path)
        return {character for character in characters if not font.get_char_index(ord(character))}

    _add_latin_part()
    families = [_LATIN, _FONT]
    missing = lacking(font_manager.findfont(_FONT), set("".join(map(label, texts))))
    installed = font_manager.findSystemFonts() if missing else []
    for path in sorted(installed, key=lambda path: ("Regular" not in path, path)):
        try:
            if (rest := lacking(path, missing)) != missing:
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                missing = rest
        except (RuntimeError, OSError):  # a font that matplotlib cannot use
            continue
    return families, not missing
