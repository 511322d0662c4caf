import os

import pytest

from modelling import InputError
from modelling.tables.download import PAPER_LEAGUES, PAPER_SEASONS, download
from tests.tables.football_site import site as site


def test_the_papers_twenty_files_are_fetched_once(site):
    shares = []
    data = download(PAPER_LEAGUES, PAPER_SEASONS, lambda share, _: shares.append(share))
    assert "/mmz4281/1415/D1.csv" in site.asked and "/mmz4281/0506/I1.csv" in site.asked
    assert len(data.table.groupby(["league", "season"])) == 20
    assert shares == [i / 20 for i in range(20)]
    assert download(PAPER_LEAGUES, PAPER_SEASONS).digest == data.digest
    assert len(site.asked) == 20


def test_a_season_saved_while_under_way_is_fetched_again(site, data_folder):
    download(["Serie A"], ["2014/15"])
    january_2015 = 1_421_000_000
    os.utime(data_folder / "downloads/I1_1415.csv", (january_2015, january_2015))
    download(["Serie A"], ["2014/15"])
    assert len(site.asked) == 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"body": b"\n<html>Sign in</html>"}, "web page"),
        ({"body": b"error,code\nbusy,7\n"}, "not a list of results"),
        ({"body": b"a,b\n" * 1_300_000}, "too large"),
        ({"status": 404}, "no file for Serie A 2014/15"),
        ({"status": 503, "body": b"<html>Service Unavailable</html>"}, "error 503"),
        ({"withheld": 10}, "broke off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_explained_and_not_cached(site, data_folder, fault, cause):
    vars(site).update(fault)
    with pytest.raises(InputError, match=cause):
        download(["Serie A"], ["2014/15"])
    assert not list(data_folder.glob("downloads/*"))


def test_a_real_file_with_ragged_rows_is_read_whole(site, shared):
    site.body = (shared / "data/football/as_downloaded/E0 (1).csv").read_bytes()
    matches = download(["Premier League"], ["2004/05"]).table
    assert (len(matches), matches.Referee.nunique(), set(matches.season)) == (380, 23, {"2004/05"})


@pytest.mark.parametrize("fault", [{"hangs": "before the answer"}, {"hangs": "in the body"}], ids=str)
def test_a_hang_is_given_up_and_the_next_try_works(site, fault):
    vars(site).update(fault)
    with pytest.raises(InputError, match=r"within 0\.3 seconds"):
        download(["Serie A"], ["2014/15"], timeout=0.3)
    site.hangs = ""
    assert len(download(["Serie A"], ["2014/15"]).table) == 1


def test_offline(site):
    site.shutdown()
    site.server_close()
    with pytest.raises(InputError, match="offline"):
        download(["Serie A"], ["2014/15"])


def test_only_listed_leagues_and_seasons_are_asked_for(site):
    for leagues, seasons in ((["Sunday League"], ["2014/15"]), (["Serie A"], ["1901/02"]), ([], ["2014/15"])):
        with pytest.raises(InputError, match="Choose"):
            download(leagues, seasons)
    assert not site.asked
