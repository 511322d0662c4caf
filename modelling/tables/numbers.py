"""Numbers as people write them: 1234.5, 1.234,5, 1 234,5, 45%, (3), €5, TRUE."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from modelling.cells import Cells, Mask, distinct, filled, first, floats, matching, offsets, raw_bytes, replaced
from modelling.numerics import Floats
from modelling.tables.options import Ambiguous

TRUTH = {"(?i:true|wahr|vrai|verdadero|vero)": "1", "(?i:false|falsch|faux|falso)": "0"}
"""As spreadsheets write TRUE and FALSE into a text file."""

_POINT = r"[-+]?((\d+|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?"
_COMMA = r"[-+]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d+)?"


def decimal_marks(cells: Cells) -> set[str]:
    """The decimal marks for which some cell leaves no doubt."""
    _, point, comma = _readings(cells)
    return _marks(point, comma)


def read_numbers(cells: Cells, where: str, point: str | None = ".", comma: str | None = ".") -> Floats:
    """Each cell's number, or NaN.

    "1.234" and "1,234" follow the rest of their column. Where that says nothing, the decimal mark is
    `point` for the one and `comma` for the other, and None asks the user.
    """
    with suppress(pa.ArrowInvalid):
        if point == ".":
            return _finite(floats(cells))
        if comma == "," and not _has(cells, "."):
            return _finite(floats(pc.replace_substring(cells, ",", ".")))
        if not _has(cells, ".") and not _has(cells, ","):
            return _finite(floats(cells))
    texts, codes = distinct(cells)
    bare, as_point, as_comma = _readings(texts)
    marks = _marks(as_point, as_comma)
    for sign, mark in ((".", point), (",", comma)):
        either = as_point & as_comma & matching(bare, f".*[{sign}].*")
        mark = next(iter(marks)) if len(marks) == 1 else mark
        if either.any() and mark is None:
            raise _question(first(bare, either), sign, where)
        as_point &= ~either | (mark == ".")
    with_comma = pc.replace_substring(pc.replace_substring(bare, ".", ""), ",", ".")
    plain = pc.if_else(as_point, pc.replace_substring(bare, ",", ""), pc.if_else(as_comma, with_comma, ""))
    return _finite(floats(plain) / np.where(matching(texts, ".*%"), 100, 1))[codes]


def are_codes(cells: Cells) -> bool:
    """Whether these are digits that would lose something as numbers, such as 007 or a 17-digit ID."""
    if _has(cells, ".") or _has(cells, ","):
        return False
    lengths = np.diff(offsets(cells))
    if lengths.max() < 2:
        return False
    padded = pc.starts_with(cells, "0").to_numpy(zero_copy_only=False) & (lengths > 1)
    odd = padded | (lengths > 15)
    return bool(odd.any() and matching(cells.filter(odd), r"\d+").any())


def _has(cells: Cells, character: str) -> bool:
    text = raw_bytes(cells)
    return bool(ord(character) in text[:1000] or ord(character) in text)


def _readings(texts: Cells) -> tuple[Cells, Mask, Mask]:
    """The cells without their trimmings, and which are then numbers with a decimal point and with a decimal comma."""
    odd = filled(texts) & ~matching(texts, r"-?[\d.,]+")
    bare = texts.filter(odd)
    bare = pc.if_else(matching(bare, ".*[０-９].*"), pc.utf8_normalize(bare, "NFKC"), bare)
    for pattern, replacement in (
        (r"^'|\pZ*(%|kg|cm|km/h|bpm|spm)$|\pZ*[$€£]\pZ*", ""),
        (r"^[−–]", "-"),
        (r"^\((.*)\)$", r"-\1"),
        (r"^([\d.,]+)-$", r"-\1"),
        (r"[\pZ'’](\d{3})\b", r"\1"),
        *((f"^{words}$", figure) for words, figure in TRUTH.items()),
    ):
        bare = replaced(bare, pattern, replacement) if len(bare) else bare
    bare = pc.replace_with_mask(texts, pa.array(odd), bare)
    return bare, matching(bare, _POINT), matching(bare, _COMMA)


def _marks(point: Mask, comma: Mask) -> set[str]:
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def _finite(values: Floats) -> Floats:
    values[np.isinf(values)] = np.nan
    return values


def _question(example: str, sign: str, where: str) -> Ambiguous:
    small, large = f"about {float(example.replace(sign, '.')):.1f}", example.replace(sign, "")
    return Ambiguous(
        f"In {where}, '{example}' could mean {small} or {large}.",
        {f"It means {small}": {"decimal": sign}, f"It means {large}": {"decimal": ".,".replace(sign, "")}},
        "Give the file's decimal mark as decimal='.' or decimal=','.",
    )
