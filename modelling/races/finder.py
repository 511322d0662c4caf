"""Finds races by their year, event, round or competitors."""

import re
import unicodedata

import numpy as np
import pandas as pd

from modelling.races.entries import Entries
from modelling.roles.splits_names import round_words


def _words(text: str) -> list[str]:
    """Without case or accents. "M2+" and "M2-" keep their signs, since they are different boats."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+(?:[+-](?!\w))?", "".join(c for c in letters if not unicodedata.combining(c)))


class RaceFinder:
    """The words that each race answers to."""

    def __init__(self, entries: Entries) -> None:
        about = entries.about
        self.races = pd.Index(entries.races)
        number = self.races.get_indexer(pd.Index(about["race"]))
        years = about["date"].dt.year.astype("Int64").astype("str")
        sources = [about["race"], about["category"], about["round"], about["competitor"], years]
        if entries.sheet.head_to_head:
            sources.append(about["opponent"])
        self._having: dict[str, list[np.ndarray]] = {}
        for labels in sources:
            for label, rows in labels.groupby(labels).indices.items():
                words = _words(str(label))
                if labels is sources[2]:
                    words += round_words(str(label))
                for word in words:
                    self._having.setdefault(word, []).append(number[rows])
        self._lesser = np.zeros(len(self.races), dtype=bool)
        for word in ("semi", "quarter"):
            self._lesser[np.concatenate([number[:0], *self._having.get(word, [])])] = True

    def find(self, text: str) -> list[str]:
        """The races that have every word of `text`, newest first. A word that none has may be part of one."""
        wanted, found = _words(text), np.ones(len(self.races), dtype=bool)
        for word in wanted:
            matches = [word] if word in self._having else [known for known in self._having if word in known]
            having = np.zeros(len(self.races), dtype=bool)
            for match in matches:
                having[np.concatenate(self._having[match])] = True
            found &= having
        if "final" in wanted and (found & ~self._lesser).any() and not {"semi", "quarter"} & set(wanted):
            found &= ~self._lesser
        return self.races[found].tolist()
