"""Results as federations print them: 63.27 PB, 1:19.69 (3), =3, 2nd, 45* not out, and X for a foul."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from modelling.cells import Cells, captured, matching, replaced

_MEASURED = r"\d[\d:]*[.,]\d+|\d+(?::\d\d)+"
_TAGS = r"(?:\pZ*(?:=?\p{Lu}{2,4}|[QqwhiA*#†]|\([^()]*\)),?)+"
_TIED_OR_NOT_OUT = r"[=T]\d+|\d+[=*]"
_ORDINAL = r"\d+(?:st|nd|rd|th)"
_NO_MARK = r"[Xxr]|NM|NH|FOUL|PASS"
_PLACED = r"\(=?\d+\)\pZ*"  # before a split
_LEVEL_PAR = "E|EVEN|Even|Par|PAR"
_SAME_TIME = r"(?i:s\.?t\.?|m\.?t\.?)|,,|''"
_FEET = r"""(?P<feet>\d{1,3})(?:-|['′]\pZ?)(?P<inches>(?:0?\d|1[01])(?:\.\d+)?)["″]?"""
_GLANCE = 100

ANNOTATED = rf"(?:[=T]|{_PLACED})?(\d[\d:.,]*\d|\d)(?:{_TAGS}|\pZ?\pL{{1,2}}|[=*#†]+)?"
"""A figure, which is the first group, with any of those marks. In a column of figures, any short mark will do."""


def spelt_out(cells: Cells) -> tuple[Cells, str]:
    """With a sport's own shorthand as figures, and a phrase for any change of unit."""
    glance = cells[:_GLANCE]
    # Golf writes level par as E, between −1 and +1.
    if matching(glance, r"[-+−]\d+").sum() > len(glance) / 4:
        cells = replaced(cells, f"^(?:{_LEVEL_PAR})$", "0")
    # Cycling writes s.t. for the same time as the rider above.
    if matching(glance, _SAME_TIME).any() and matching(glance, r"\d+:\d\d.*").any():
        return pc.fill_null_forward(pc.if_else(matching(cells, _SAME_TIME), None, cells)).fill_null(""), ""
    # Without the signs or a fraction of an inch, 6-2 could as well be a score.
    in_feet = matching(glance, _FEET)
    if in_feet.sum() > len(glance) / 2 and matching(glance.filter(in_feet), r".*['′.].*").any():
        feet, inches = captured(cells, _FEET)
        metres = (0.3048 * feet + 0.0254 * inches).round(3)
        return pc.if_else(np.isnan(metres), cells, pa.array(metres).cast(cells.type)), "from feet and inches to metres"
    return cells, ""


def plain_figures(sample: Cells) -> Cells:
    """Cells without their marks, so that their type can be told. Labels such as 2A, T1 and 5 km are left alone."""
    if matching(sample, r"[-\d.,:/]*").all():  # the patterns below take longer to compile than most files to read
        return sample
    marked = matching(sample, f"(?:{_MEASURED}){_TAGS}|{_PLACED}(?:{_MEASURED})|{_ORDINAL}") & ~matching(
        sample, r".*\d\pZ?[AP]M"
    )
    if matching(sample, r"\d+").mean() > 0.25:
        marked |= matching(sample, _TIED_OR_NOT_OUT)
    plain = sample
    if marked.any():
        plain = pc.if_else(marked, replaced(sample, f"^{ANNOTATED}$", r"\1"), sample)
    if matching(plain, _MEASURED).mean() > 0.2:
        return plain.filter(~matching(plain, _NO_MARK))
    return plain
