from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as some

from modelling import InputError
from modelling.charts.theme import figure
from modelling.debrief.analysis import Analysis
from modelling.debrief.cards import Card, Column
from modelling.findings import Finding


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, [name for name, _ in attributes]))

    def handle_data(self, text):
        self.texts.append(text)


def test_a_card_keeps_what_it_showed():
    finding = Finding("Then", figure([{"y": [1, 2]}]), pd.DataFrame({"a": [1]}))
    (card,) = Analysis().with_findings([finding]).cards
    finding.figure.data[0].y = [9, 9]
    finding.table.loc[0, "a"] = 9
    assert (card.plot["data"][0]["y"], card.rows) == ([1, 2], [("1",)])


def test_a_table_keeps_its_labels_and_lines_up_its_numbers():
    table = pd.DataFrame({"gap": [0.5, -1.25, np.nan], "p": [1 / 3, -1e-9, 1.0], "crew": ["007", None, "NA"]})
    (card,) = Analysis().with_findings([Finding("", table=table.set_axis(pd.Index(list("abc"), name="term")))]).cards
    assert [column.name for column in card.table] == ["term", "gap", "p", "crew"]
    assert card.rows == [("a", "0.50", "0.3333", "007"), ("b", "-1.25", "0.0000", ""), ("c", "", "1.0000", "NA")]


def test_cards_move(analysis):
    first, second = analysis.cards
    assert analysis.with_card_moved(first.id, 1).cards == (second, first)
    assert analysis.with_card_moved(second.id, 0).cards == (second, first)


@pytest.mark.parametrize(
    "link",
    ["javascript:alert(1)", "data:text/html,a", "file:///a", "//a.test", "https://", "https://a.test/\n", "httpſ://a"],
)
def test_a_video_link_is_http_or_https(link):
    with pytest.raises(InputError, match="http"):
        Card("", video=link)


@given(some.text(alphabet="<>/&\"'{}%#!-=;script ", min_size=1).map(str.strip).filter(bool))
@example('</script></title><img src=x onerror="alert(1)">{{ 7 * 7 }}')
def test_markup_stays_text(text):
    def page(words):
        link = "https://video.test/" + words.replace(" ", "")
        card = Card(words, words, words, link, table=(Column(words, (words,)),), method=words, source=words)
        return Page(Analysis(title=words, cards=(card,)).debrief_html())

    plain, marked = page("plain words"), page(text)
    assert marked.tags == plain.tags
    assert marked.texts == [text if shown == "plain words" else shown for shown in plain.texts]


def test_the_export_holds_the_cards_and_not_the_table(analysis):
    html = analysis.debrief_html()
    assert html == replace(analysis, data=None, title=analysis.name, view={}).debrief_html()
    assert html.count("Simulated data") == 3  # each card, and the closing note
    assert html.index("A table") < html.index("About the data and the model") < html.index("Two points.")
