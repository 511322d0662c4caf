"""How much room text takes, where there is no browser to measure it."""

from unicodedata import east_asian_width

LINE_HEIGHT = 1.3
APP_FONT = 0.93  # how broad the app's font is, for which the charts are laid out, as a share of Arial

_WIDTHS = {  # Arial's, as shares of the size
    letter: width
    for width, letters in {
        0.23: "'ijl|",
        0.28: " !,./:;I[\\]ft",
        0.34: '()-`r{}"',
        0.5: "Jcksvxyz",
        0.67: "&ABEKPSVXYFTZ",
        0.75: "CDHNRUwGOQ",
        0.88: "Mm%W@",
    }.items()
    for letter in letters
}


def letters_wide(text: str, bold: bool = False) -> float:
    """The width of plain text in Arial, in multiples of its size."""
    width = sum(_WIDTHS.get(letter) or (1 if east_asian_width(letter) in "WF" else 0.57) for letter in text)
    return 1.07 * width if bold else width
