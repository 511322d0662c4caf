"""Season files from football-data.co.uk. This is the only code in Formline that contacts another machine."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from http.client import HTTPException
from itertools import product
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.error import HTTPError

from platformdirs import user_cache_path

from modelling.errors import InputError
from modelling.labels import season_label, season_start
from modelling.numerics import Progress
from modelling.tables import limits
from modelling.tables.dataset import Dataset
from modelling.tables.football_files import LEAGUES, is_football_file
from modelling.tables.loading import read_files
from modelling.tables.options import Reading, SourceFile
from modelling.tables.reading import dataset_of
from modelling.wording.phrases import listed, quoted

PAPER_LEAGUES = ("Bundesliga", "Serie A")
PAPER_SEASONS = tuple(season_label(year) for year in range(2005, 2015))

_SITE = "https://www.football-data.co.uk"
_CODES = {name: code for code, name in LEAGUES.items()}
_MOST_BYTES = 5_000_000  # a season is some 200 kB
_FRESH_FOR = 6 * 3600


def seasons_on_offer() -> list[str]:
    today = date.today()
    last = today.year if today.month >= 8 else today.year - 1
    return [season_label(year) for year in range(1993, last + 1)]


def download(
    leagues: Sequence[str], seasons: Sequence[str], progress: Progress | None = None, timeout: float = 20
) -> Dataset:
    """Each league's file for each season. A file is fetched once, unless its season was still under way."""
    if not leagues or not seasons:
        raise InputError("Choose at least one league and one season.")
    if unknown := [*(set(leagues) - set(_CODES)), *(set(seasons) - set(seasons_on_offer()))]:
        raise InputError(f"football-data.co.uk has no {quoted(unknown)}. Choose a league and season from the lists.")
    wanted = list(product(leagues, seasons))
    limits.check("files", len(wanted), "this download")
    files = []
    for done, (league, season) in enumerate(wanted):
        if progress:
            progress(done / len(wanted), f"Downloading {league} {season}")
        files.append(_season_file(league, season, timeout))
    span = seasons[0] if len(seasons) == 1 else f"{min(seasons)} to {max(seasons)}"
    return dataset_of(files, name=f"{listed(leagues)}, {span} (football-data.co.uk)")


def _season_file(league: str, season: str, timeout: float) -> SourceFile:
    years, code = season[2:].replace("/", ""), _CODES[league]
    home = os.environ.get("FORMLINE_DATA_DIR") or user_cache_path("formline", appauthor=False)
    path = Path(home) / "downloads" / f"{code}_{years}.csv"
    with suppress(OSError):
        saved, finished = path.stat().st_mtime, datetime((season_start(season) or 0) + 1, 9, 1).timestamp()
        if saved > min(finished, time.time() - _FRESH_FOR):
            return SourceFile(path.name, path.read_bytes())
    site = os.environ.get("FORMLINE_FOOTBALL_SITE", _SITE)
    file = SourceFile(path.name, _fetch(f"{site}/mmz4281/{years}/{code}.csv", f"{league} {season}", timeout))
    if file.content.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<"):
        raise InputError(
            f"A web page came back instead of {league} {season}. The site may be down, or your network may want "
            "you to sign in. Try again later, or save the file from a browser and upload it."
        )
    if not _holds_results(file):
        raise InputError(f"What came back for {league} {season} is not a list of results. Try again later.")
    with suppress(OSError):  # without a cache, the file is only fetched again
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as partial:
            partial.write(file.content)
        os.replace(partial.name, path)
    return file


def _holds_results(file: SourceFile) -> bool:
    try:
        return is_football_file(read_files([file], Reading())[0].frame.columns)
    except InputError:
        return False


def _fetch(url: str, what: str, timeout: float) -> bytes:
    from urllib.request import Request, urlopen

    content, deadline = bytearray(), time.monotonic() + timeout
    try:
        with urlopen(Request(url, headers={"User-Agent": "Formline"}), timeout=timeout) as response:
            while block := response.read1(1 << 16):
                content += block
                if len(content) > _MOST_BYTES:
                    raise InputError(f"What came back for {what} is too large to be a season. Try again later.")
                if time.monotonic() > deadline:
                    raise TimeoutError
            if response.length:
                raise InputError(f"The download of {what} broke off. Try again: the files before it are kept.")
    except HTTPError as error:
        error.close()
        if error.code in (300, 404):
            raise InputError(f"football-data.co.uk has no file for {what}. Leave that season or league out.") from error
        raise InputError(f"football-data.co.uk refused {what} (error {error.code}). Try again later.") from error
    except (OSError, HTTPException) as error:
        slow = isinstance(getattr(error, "reason", error), TimeoutError)
        cause = f"did not send {what} within {timeout:g} seconds" if slow else "cannot be reached; you may be offline"
        raise InputError(f"football-data.co.uk {cause}. Check the connection and try again.") from error
    return bytes(content)
