"""Lists, counts and capitals in a sentence."""

from collections.abc import Iterable, Sequence

_ORDINAL_ENDINGS = {1: "st", 2: "nd", 3: "rd"}
_ORDINAL_WORDS = {1: "first", 2: "second", 3: "third"}
_PARTICIPLES = ("made", "won", "lost", "hit", "kept", "caught", "taken", "drawn")


def listed(names: Sequence[str], most: int = 4) -> str:
    """ "a, b and c", cut short after `most` names."""
    shown = list(names)
    if len(shown) > most:
        shown = [*shown[:most], f"{len(names) - most} more"]
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} and {shown[-1]}"


def quoted(names: Iterable[str], most: int = 4) -> str:
    """ "'a', 'b' and 'c'"."""
    return listed([f"'{name}'" for name in names], most)


def sentences(*parts: str) -> str:
    """The parts that are not empty, as one paragraph."""
    return " ".join(part for part in parts if part)


def opening(text: str) -> str:
    """With a capital first letter, and the rest as it was."""
    return text[:1].upper() + text[1:]


def counted(number: int, one: str, many: str | None = None) -> str:
    """ "1 race", "1,736 races"."""
    if number == 1:
        return f"1 {one}"
    return f"{number:,} {many or plural(one)}"


def plural(noun: str) -> str:
    """The plural of a column's name, which may be plural already."""
    if noun.endswith(("ch", "sh", "ss", "x")):
        return noun + "es"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun.removesuffix("s") + "s"


def looks_plural(name: str) -> bool:
    return name.lower().endswith("s") and not name.lower().endswith(("ss", "us", "is"))


def singular(name: str) -> str:
    """ "home runs" as "home run", and "catches" as "catch"."""
    if not looks_plural(name):
        return name
    if name.endswith("ies"):
        return name.removesuffix("ies") + "y"
    return name[:-2] if name.endswith(("ches", "shes", "sses", "xes")) else name[:-1]


def rate_name(hits: str, tries: str) -> str:
    """What to call hits out of tries: "share of shots made", "home run rate"."""
    if hits.lower() == "won" and tries in ("rows", "results"):
        return "win rate"
    if hits.lower() in _PARTICIPLES or (hits.endswith("ed") and " " not in hits):
        return f"share of {tries} {hits}"
    if hits.startswith(("a ", "an ")):
        return f"chance of {hits}"
    return f"{singular(hits)} rate"


def shortened(name: str, longest: int) -> str:
    return name if len(name) <= longest else name[: longest - 1].rstrip() + "…"


def possessive(name: str) -> str:
    """ "Arsenal's", "Wolves'"."""
    return name + "'" if name.endswith(("s", "S")) else name + "'s"


def ordinal(number: int, in_words: bool = False) -> str:
    """ "2nd" or, for the first three `in_words`, "second"."""
    if in_words and number in _ORDINAL_WORDS:
        return _ORDINAL_WORDS[number]
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    return f"{number}{_ORDINAL_ENDINGS.get(number % 10, 'th')}"


def with_article(figure: str) -> str:
    """A figure under 1,000 after "a" or "an", as it is said: "a 46%", "an 18%"."""
    whole = figure.rstrip("%").split(".")[0]
    if whole.startswith("8") or whole in ("11", "18"):
        return f"an {figure}"
    return f"a {figure}"
