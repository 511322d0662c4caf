"""Still pictures of charts, for where Plotly's script cannot run: mail previews, phones and slides.

Plotly draws only in a browser. This package draws the part of its language that Formline's charts use (scatter, bar
and heatmap traces, shapes and annotations) as SVG, in milliseconds and with no browser.
"""

from base64 import b64encode
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from modelling.debrief.pictures.plot import read_plot
from modelling.debrief.pictures.whole_chart import Drawing

INK = {"light": "#17212b", "dark": "#e8edf2"}
_ZOOMS = (1, 1.15, 1.3, 1.5, 1.7)


@lru_cache(maxsize=200)
def svg_picture(chart: str, width: int, height: int | None = None, shade: str = "light") -> str | None:
    """`chart` is Plotly's JSON. None if it holds something that cannot be drawn, as a file from elsewhere may.

    It is drawn larger than asked where that keeps its labels apart, to be shown smaller.
    """
    try:
        plot, drawings = read_plot(chart), []
        for zoom in _ZOOMS:
            drawings.append(Drawing(plot, round(zoom * width), height and round(zoom * height)))
            if not drawings[-1].collisions:
                break
        return min(drawings, key=lambda drawing: drawing.collisions).svg(INK[shade])
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return None


def data_address(svg: str | None) -> str:
    """For an image's `src`, where a browser runs no script and fetches nothing."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}" if svg else ""


def png_picture(svg: str, pixels_wide: int) -> bytes:
    """On white. Pillow's own font stands by for a server that has none."""
    from PIL import ImageFont
    from resvg_py import svg_to_bytes

    with TemporaryDirectory() as folder:
        spare = Path(folder) / "spare.ttf"
        spare.write_bytes(getattr(ImageFont.load_default(12), "font_bytes", b""))
        return svg_to_bytes(svg, background="#fff", width=pixels_wide, font_files=[str(spare)])
