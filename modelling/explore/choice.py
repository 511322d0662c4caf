"""What to look at."""

from dataclasses import dataclass

MOST_GROUPS = 8


@dataclass(frozen=True)
class Choice:
    """`show` is described against `against`, or alone, with a colour for each label of `by`."""

    show: str
    against: str | None = None
    by: str | None = None
    groups: tuple[str, ...] = ()  # the labels of `by` to draw; by default those with the most rows
    per: str | None = None  # `show` is counted out of this column, such as tries or minutes
    label: str | None = None  # where `show` holds labels, the one whose share is shown; by default the commonest
    dots: bool | None = None  # whether single rows are drawn; by default, when they are few
