"""Writes the three simulated samples: `python sample_data/simulate.py`. README.md gives the models."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator, default_rng
from scipy.special import expit

# League: its effect on the log of the scoring rate, its effect on the accuracy slope, and its teams.
LEAGUES = {
    "Coast League": (
        0.16,
        0.4,
        "Anchor Bay,Brinemouth,Cape Sorrel,Dunehaven,Eelport,Ferrywick,Gull Point,"
        "Herring Quay,Kelpside,Lantern Rock,Marram Town,Oyster Sound,Saltreach,Tidewell",
    ),
    "Highland League": (
        -0.16,
        -0.4,
        "Aldercrag,Ben Varra,Cairnholt,Drumlin Rovers,Eyrie Vale,Fellgarth,Glen Ossa,"
        "Heatherby,Ironscar,Larchmoor,Ptarmigan Hill,Screefoot,Tarnside,Whinridge",
    ),
    "Metro League": (
        0.05,
        0.2,
        "Arcade United,Belfry Park,Canal Street,Dockyard,Exchange City,Foundry Lane,Gasworks,"
        "Highline,Junction Athletic,Kiln Square,Mint Quarter,Old Tramway,Signal Box,Viaduct",
    ),
    "River League": (
        -0.05,
        -0.2,
        "Alderford,Bittern Marsh,Chubb Weir,Dace Bridge,Eddyham,Fordmere,Grayling Town,"
        "Heronsby,Lockgate,Millrace,Otterwell,Reedholm,Sedge End,Willowbank",
    ),
}
SEASON_EFFECTS = [-0.20, -0.14, -0.02, -0.08, 0.00, 0.06, 0.02, 0.12, 0.07, 0.17]
SEASON_SLOPES = [0.9, -0.5, 0.4, -1.1, 0.1, 1.2, -0.8, 0.5, -0.9, 0.2]

RIDERS = (
    "Ansa Kervel,Bram Oduya,Cato Lindqvar,Dara Mbeki-Ross,Emre Valtor,Finn Arrowby,Gil Tanabe,Hale Dunmarrow,"
    "Ivo Petrakel,Jory Nakamoor,Kit Selvaggi,Lio Brandvik,Mika Thorsby,Noor Castellan,Oli Renshagen,Pax Werrin"
)
# Action: how often it happens, and its effect on the log-odds that the faster qualifier wins.
SPRINT_ACTIONS = {
    "climbs_then_holds_500m": (0.30, 0.8),
    "opponent_changes_line_450m": (0.35, -0.9),
    "opponent_sits_low_450m": (0.30, -0.7),
    "climbs_alone_350m": (0.18, -1.6),
    "opponent_accelerates_350m": (0.35, -0.7),
    "overtakes_250m": (0.22, 1.5),
    "opponent_overtakes_250m": (0.22, -1.4),
    "leads_by_two_metres_250m": (0.28, 1.1),
}
CREWS = (
    "Ashwater,Blackmere,Coldbrook,Deepdene,Eastreach,Foxlock,Greyweir,Highford,Ivybank,"
    "Kingsmere,Longreach,Millpool,Northwater,Oakferry,Pikestaff,Redsluice,Stillwater,Thornlake"
)


def football(random: Generator) -> pd.DataFrame:
    """Four leagues of fourteen teams play each other home and away for ten seasons."""
    home, away = np.array(list(permutations(range(14), 2))).T
    size, seasons = len(home), []
    for league, (league_effect, league_slope, names) in LEAGUES.items():
        teams = np.array(names.split(","))
        strength = random.normal(0, 0.2, (2, 14))
        for year, effect, slope in zip(range(2015, 2025), SEASON_EFFECTS, SEASON_SLOPES, strict=True):
            strength = 0.9 * strength + random.normal(0, 0.2 * np.sqrt(1 - 0.9**2), (2, 14))
            attack, defence = strength - strength.mean(axis=1, keepdims=True)
            accuracy = random.beta(6.3, 10.7, size).round(4)
            fouls = random.poisson(random.gamma(40, 30 / 40, size))
            cards = random.binomial(fouls, 0.14)
            match = league_effect + effect + random.normal(0, 0.04) - 0.010 * (fouls - 30) + 0.014 * (cards - 4)
            match += (2.4 + league_slope + slope) * (accuracy - 0.37)
            rates = np.exp(match + np.array([0.33 + attack[home] - defence[away], 0.07 + attack[away] - defence[home]]))
            goals = random.poisson(rates)
            half = random.binomial(goals, 0.44)
            # Teams i and j meet in week (i + j) mod 14 of each half of the season, so nobody plays twice in a day.
            week = (home + away) % 14 + 20 * ((home < away) ^ ((home + away) % 2 == 0))
            season = {
                "league": league,
                "season": f"{year}/{(year + 1) % 100}",
                "date": pd.Timestamp(year, 8, 22) + pd.to_timedelta(7 * week, unit="D"),
                "home_team": teams[home],
                "away_team": teams[away],
                "home_goals": goals[0],
                "away_goals": goals[1],
                "goals": goals.sum(axis=0),
                "hthg": half[0],
                "htag": half[1],
                "sa": accuracy,
                "fouls": fouls,
                "cards": cards,
                "home1h": (half[0] > half[1]).astype(int),
                "away1h": (half[0] < half[1]).astype(int),
                "corners": random.poisson(10.2, size),
                "dhtg": abs(half[0] - half[1]),
                "players": 11,
            }
            seasons.append(pd.DataFrame(season).sort_values("date", kind="stable"))
    return pd.concat(seasons, ignore_index=True)


def sprint(random: Generator, size: int = 367) -> pd.DataFrame:
    """Head-to-head sprints, seen from the rider who qualified faster."""
    riders = np.array(RIDERS.split(","))
    pairs = np.array([random.choice(len(riders), 2, replace=False) for _ in range(size)])
    speeds = random.normal(69, 0.8, len(riders))[pairs] + random.normal(0, 0.5, (size, 2))
    pairs = np.take_along_axis(pairs, np.argsort(-speeds), axis=1)
    ratio = (speeds.max(axis=1) / speeds.min(axis=1)).round(4)
    actions = {name: random.binomial(1, share, size) for name, (share, _) in SPRINT_ACTIONS.items()}
    actions["opponent_overtakes_250m"] *= 1 - actions["overtakes_250m"]
    actions["leads_by_two_metres_250m"] *= 1 - actions["opponent_overtakes_250m"]
    closing, acceleration = random.normal(0, 1.5, size).round(1), random.normal(0.3, 0.25, size).round(2)
    score = 0.9 + 75 * (ratio - 1) + 0.25 * closing + 1.6 * (acceleration - 0.3)
    score += sum(effect * actions[name] for name, (_, effect) in SPRINT_ACTIONS.items())
    meeting = np.arange(size) // 16
    covariates = {"metres_closed_500m": closing, "acceleration_450m": acceleration, **actions}
    return pd.DataFrame(
        {
            "race": [f"Meeting {held + 1}, heat {i % 16 + 1}" for i, held in enumerate(meeting)],
            "date": pd.Timestamp(2022, 1, 15) + pd.to_timedelta(42 * meeting, unit="D"),
            "rider": riders[pairs[:, 0]],
            "opponent": riders[pairs[:, 1]],
            "won": random.binomial(1, expit(score)),
            "speed_ratio": ratio,
            **{name: covariates[name] for name in sorted(covariates, key=lambda name: name[-4:], reverse=True)},
        }
    )


def lanes(random: Generator, regattas: int = 50) -> pd.DataFrame:
    """Eighteen crews row three heats at each regatta, then three finals seeded by the heats."""
    crews = np.array(CREWS.split(","))
    form, fast_start = random.normal(0, 0.7, len(crews)), random.normal(0, 0.4, len(crews))
    races = []

    def row(name: str, date: pd.Timestamp, stage: str, field: np.ndarray) -> np.ndarray:
        pace = random.normal(0, 2.5) + form[field] + random.normal(0, 0.45, 6)
        quarters = np.array([90.0, 94.5, 95.0, 92.5]) + pace[:, None] + random.normal(0, 0.75, (6, 4))
        times = (quarters + np.outer(fast_start[field], [-1, -0.3, 0.3, 1])).cumsum(axis=1).round(2)
        splits = {f"time_{500 * (i + 1)}m": times[:, i] for i in range(4)}
        races.append(pd.DataFrame({"race": name, "date": date, "round": stage, "crew": crews[field], **splits}))
        return field[np.argsort(times[:, -1])]

    for regatta in range(regattas):
        form = 0.97 * form + random.normal(0, 0.7 * np.sqrt(1 - 0.97**2), len(crews))
        day = pd.Timestamp(2020 + regatta // 10, 4, 10) + pd.Timedelta(days=14 * (regatta % 10))
        name = f"{day.year} Regatta {regatta % 10 + 1}"
        draw = random.permutation(len(crews)).reshape(3, 6)
        places = np.array([row(f"{name}, heat {i + 1}", day, "Heat", field) for i, field in enumerate(draw)])
        for i, letter in enumerate("ABC"):
            field = random.permutation(places[:, 2 * i : 2 * i + 2].ravel())
            row(f"{name}, final {letter}", day + pd.Timedelta(days=1), f"Final {letter}", field)
    return pd.concat(races, ignore_index=True)


SAMPLES = {"football": (football, 1), "sprint": (sprint, 2), "lanes": (lanes, 3)}

if __name__ == "__main__":
    for sample, (simulate, seed) in SAMPLES.items():
        simulate(default_rng(seed)).to_csv(Path(__file__).with_name(f"{sample}.csv"), index=False, lineterminator="\n")
