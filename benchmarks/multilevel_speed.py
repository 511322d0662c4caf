"""Multilevel fits beside glmm in one run: `python -m benchmarks.multilevel_speed [section ...]`.

The sections are workloads and thin, which run by default, and families, auto and scaling. Times are CPU seconds.
"""

import shutil
import subprocess
import sys
import tracemalloc
from collections.abc import Iterator, Sequence
from functools import partial
from io import StringIO
from statistics import geometric_mean

import pandas as pd

from benchmarks.designs import Case, crossed, nested
from benchmarks.measure import outside, verdict
from benchmarks.peer import cpu_timed, ours, theirs
from modelling.tables.football import by_team

PREDICTORS = ["hthg", "htag", "sa", "fouls", "cards", "home1h", "away1h"]
TWO_NESTED = "(1 + x1 | g) + (1 | h)"


def paper_models() -> Iterator[tuple[str, Case]]:
    matches = pd.read_csv(outside("football/paper_matches.csv")).dropna(subset=PREDICTORS)
    fixed = f"goals ~ {' + '.join(PREDICTORS)} + offset(log(players))"
    yield "1 paper, random intercept", Case(matches, f"{fixed} + (1 | season)", "poisson")
    yield "2 paper, random slope", Case(matches, f"{fixed} + (1 + sa | season)", "poisson")
    yield "3 paper, three levels", Case(matches, f"{fixed} + (1 | league:season) + (1 + sa | league)", "poisson")


def seven_workloads() -> Iterator[tuple[str, Case]]:
    yield from paper_models()
    matches = pd.read_csv(outside("football/five_leagues.csv.gz"))
    complete = matches.dropna(subset=PREDICTORS).query("sa <= 1")
    # glmm takes no slope in a level written as league:season, so both get the labels ready joined.
    complete = complete.assign(league_season=complete["league"] + complete["season"])
    formula = f"goals ~ {' + '.join(PREDICTORS)} + (1 + sa | league_season) + (1 | league)"
    yield "4 five leagues, slopes", Case(complete, formula, "poisson")
    teams = by_team(matches)[["league", "season", "team", "opponent", "home", "goals"]]
    sides = "goals ~ home + (1 | team) + (1 | opponent)"
    english = teams[teams["league"] == "Premier League"]
    yield "5 one league, crossed teams", Case(english, f"{sides} + (1 | season)", "poisson")
    yield "6 five leagues, crossed teams", Case(teams, f"{sides} + (1 | team:season)", "poisson")
    yield "7 simulated, 5,000 groups", nested(1_000_000, 5_000, "poisson", TWO_NESTED)


def race(name: str, case: Case, points: int = 1, intervals: bool = True) -> tuple[float, float]:
    """Time both, and print the start of a line."""
    own, loglik = cpu_timed(partial(ours, case, points, intervals))
    peer, peer_loglik = cpu_timed(partial(theirs, case, points))
    figures = f"{len(case.table):>9,} {own:9.4f} {peer:9.4f} {peer / own:7.1f} {loglik - peer_loglik:+9.5f}"
    print(f"{name:52}{figures}", end="  ")
    return own, peer


def heading(title: str) -> None:
    print(f"\n{title:52}{'rows':>9} {'ours, s':>9} {'glmm, s':>9} {'ratio':>7} {'Δloglik':>9}")


def workloads() -> None:
    heading("Poisson by Laplace (target: 8 times, each)")
    ratios, with_intervals = [], []
    for name, case in seven_workloads():
        own, peer = race(name, case, intervals=False)
        ratios.append(peer / own)
        with_intervals.append(peer / cpu_timed(partial(ours, case))[0])
        print(f"{verdict(ratios[-1] >= 8)}; {with_intervals[-1]:.1f} with intervals for few units")
    mean = geometric_mean(ratios)
    print(
        f"Geometric mean {mean:.1f} (target 30)  {verdict(mean >= 30)}; {geometric_mean(with_intervals):.1f} with them"
    )


def families() -> None:
    heading("Simulated (2 times over 50 ms, else under 25 ms)")
    kinds = [("gaussian", 1), ("binomial", 1), ("negative_binomial", 1), ("binomial", 7), ("poisson", 7)]
    for family, points in kinds:
        for rows, groups, levels in (
            (200, 20, "(1 | g)"),
            (5_000, 100, "(1 + x1 | g)"),
            (100_000, 2_000, TWO_NESTED if points == 1 else "(1 + x1 | g)"),
            (1_000_000, 5_000, TWO_NESTED if family == "gaussian" else "(1 | g)"),
        ):
            own, peer = race(f"{family}, {points} pt, {levels}", nested(rows, groups, family, levels), points)
            print(verdict(peer >= 2 * own if peer > 0.05 else own < 0.025))


def thinly_crossed() -> Iterator[tuple[str, Case]]:
    star = pd.read_csv(outside("classic/star.csv.gz"), dtype={"id": str, "tch": str, "sch": str}).dropna()
    yield "star", Case(star, "math ~ gr + sx + cltype + (1 | id) + (1 | tch) + (1 | sch)", "gaussian", reml=True)
    if shutil.which("Rscript"):
        command = ["Rscript", "-e", "write.csv(lme4::InstEval)"]
        text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        ratings = pd.read_csv(StringIO(text), dtype=str).astype({"y": float})
        # glmm is quick only with the largest level first.
        for name, terms in (("three levels", "service + {} + (1 | dept)"), ("two levels", "service * dept + {}")):
            yield f"InstEval, {name}", Case(ratings, "y ~ " + terms.format("(1 | s) + (1 | d)"), "gaussian", reml=True)
    else:
        print("InstEval is left out, as it is read from R's lme4.")
    for rows, athletes, venues, family in (
        (20_000, 3_000, 400, "binomial"),
        (200_000, 20_000, 300, "poisson"),
        (70_000, 3_000, 1_100, "gaussian"),
    ):
        yield f"simulated {family}, {athletes:,} by {venues:,} units", crossed(rows, athletes, venues, family)


def thin() -> None:
    heading("Thinly crossed (target: 2 times, each)")
    for name, case in thinly_crossed():
        own, peer = race(name, case)
        print(verdict(peer >= 2 * own))


def auto() -> None:
    print("\nThe default, 'auto' (target: twice Laplace; guimmun 2 s)")
    for name, case in paper_models():
        plain, checked = cpu_timed(partial(ours, case))[0], cpu_timed(partial(ours, case, "auto"))[0]
        print(f"{name:52}{checked:9.4f} s, {checked / plain:.2f} times  {verdict(checked <= 2 * plain)}")
    formula = "immun ~ kid2p + rural + pcInd81 + (1 | comm:mom) + (1 | comm)"
    seconds = cpu_timed(partial(ours, Case(pd.read_csv(outside("classic/guimmun.csv")), formula, "binomial"), "auto"))[
        0
    ]
    print(f"{'guimmun':52}{seconds:9.4f} s  {verdict(seconds <= 2)}")


def scaling() -> None:
    print("\nTen times the size (target: 12 times the time; 1.5 GB)")
    largest = nested(1_000_000, 5_000, "poisson", TWO_NESTED)
    whole = cpu_timed(partial(ours, largest), 4)[0]
    for name, rows, groups in (("rows", 100_000, 5_000), ("groups", 1_000_000, 500), ("both", 100_000, 500)):
        ratio = whole / cpu_timed(partial(ours, nested(rows, groups, "poisson", TWO_NESTED)), 4)[0]
        print(f"{name:52}{ratio:9.1f} times  {verdict(ratio <= 12)}")
    for quadrature in (1, "auto"):
        tracemalloc.start()
        seconds = cpu_timed(partial(ours, largest, quadrature), 0)[0]
        peak = (tracemalloc.get_traced_memory()[1] + largest.table.memory_usage().sum()) / 1e9
        tracemalloc.stop()
        print(
            f"{f'workload 7, quadrature {quadrature}':52}{peak:9.2f} GB at most, {seconds:.1f} s  {verdict(peak < 1.5)}"
        )


def main(sections: Sequence[str] = ()) -> None:
    for section in (workloads, thin, families, auto, scaling):
        if section.__name__ in (sections or ("workloads", "thin")):
            section()


if __name__ == "__main__":
    main(sys.argv[1:])
