"""Results as federations print them: 63.27 PB, 1:19.69 (3), =3, 2nd, 45* not out, and X for a foul."""

import pyarrow.compute as pc

from modelling.cells import Cells, matching, replaced

_MEASURED = r"\d[\d:]*[.,]\d+|\d+(?::\d\d)+"
_TAGS = r"(?:\pZ*(?:=?\p{Lu}{2,4}|[QqwhiA*#†]|\([^()]*\)),?)+"
_TIED_OR_NOT_OUT = r"[=T]\d+|\d+[=*]"
_ORDINAL = r"\d+(?:st|nd|rd|th)"
_NO_MARK = r"[Xxr]|NM|NH|FOUL|PASS"

ANNOTATED = rf"[=T]?(\d[\d:.,]*\d|\d)(?:{_TAGS}|\pZ?\pL{{1,2}}|[=*#†]+)?"
"""A figure, which is the first group, with any of those marks. In a column of figures, any short mark will do."""


def plain_figures(sample: Cells) -> Cells:
    """Cells without their marks, so that their type can be told. Labels such as 2A, T1 and 5 km are left alone."""
    if matching(sample, r"[-\d.,:/]*").all():  # the patterns below take longer to compile than most files to read
        return sample
    marked = matching(sample, f"(?:{_MEASURED}){_TAGS}|{_ORDINAL}") & ~matching(sample, r".*\d\pZ?[AP]M")
    if matching(sample, r"\d+").mean() > 0.25:
        marked |= matching(sample, _TIED_OR_NOT_OUT)
    plain = sample
    if marked.any():
        plain = pc.if_else(marked, replaced(sample, f"^{ANNOTATED}$", r"\1"), sample)
    if matching(plain, _MEASURED).mean() > 0.2:
        return plain.filter(~matching(plain, _NO_MARK))
    return plain
