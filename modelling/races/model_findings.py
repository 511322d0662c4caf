"""The sprint paper's tables and figures, and held-out checks, for the user's own races."""

import math
from typing import TypeVar

import numpy as np
import pandas as pd

from modelling.charts import race_methods
from modelling.findings import Finding
from modelling.races.analysed_races import METHODS, AnalysedRaces
from modelling.races.holding_out import WholeRaceHeldOut
from modelling.races.route import point_text
from modelling.sequential import comparison, validation
from modelling.sequential.comparison import Models
from modelling.sequential.validation import FOLDS, HeldOut
from modelling.wording import claims
from modelling.wording.figures import percent, percentage_points
from modelling.wording.phrases import counted, listed

Shown = TypeVar("Shown")

_PAIR = ("sequential", "measurement_error")
_HYPHENATED = {method: name.lower().replace(" ", "-") for method, name in METHODS.items()}
_DIAGONAL = "On the diagonal, what is given 30% happens 30% of the time."
_SHORT = {"naive": "naive", "sequential": "sequential", "measurement_error": "with error"}


def _method(models: Models) -> str:
    races = counted(models["naive"].n_races, "race")
    return f"The naive, sequential and measurement-error models, each fitted to {races}."


def _named(by_method: dict[str, Shown]) -> dict[str, Shown]:
    return {METHODS[method]: shown for method, shown in by_method.items()}


def _p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def coefficients(models: Models, stage: str) -> Finding:
    """Tables 2 and 3."""
    tables = {method: model.stages[stage].coefficients for method, model in models.items()}
    terms = list(dict.fromkeys(term for table in reversed(tables.values()) for term in table.index))
    columns = {}
    for method, table in tables.items():
        columns[METHODS[method]] = table["estimate"].round(3)
        columns[f"SE ({_SHORT[method]})"] = table["se"].round(3)
        columns[f"p ({_SHORT[method]})"] = table["p"].map(_p_value)
    counts = [len(models[method].stages[stage].theta) for method in ("naive", "sequential")]
    return Finding(
        f"At {point_text(stage)} the naive model has {counted(counts[0], 'term')} and the others have {counts[1]}",
        table=pd.DataFrame(columns).reindex(terms).rename_axis("Term").reset_index(),
        detail="Effects are on the log-odds of winning, each with its standard error (SE). "
        "The score is what the stage before made of the race so far.",
        method=_method(models),
    )


def stage_summary(models: Models) -> Finding:
    """Events per term, the change in the score's coefficient and the test of independence."""
    change, fits = comparison.score_change(models), models["measurement_error"].stages
    columns = {
        f"Events per term, {method}": {
            name: round(fit.events_per_term, 1) for name, fit in models[method].stages.items()
        }
        for method in ("naive", "sequential")
    }
    table = pd.DataFrame(columns).assign(
        **{
            "Score, sequential": change["sequential"].round(3),
            "Score, with error": change["measurement_error"].round(3),
            "Change (%)": (100 * change["change"]).round(1),
            "Independence p": pd.Series({name: fit.independence_p for name, fit in fits.items()}, dtype=float).map(
                _p_value, na_action="ignore"
            ),
            "True score": pd.Series(
                {
                    name: "correlated" if fit.correlated else "independent"
                    for name, fit in fits.items()
                    if fit.error_model
                },
                dtype="str",
            ),
        }
    )
    headline = "No stage has a score whose error can be allowed for"
    if len(change):
        low, high = (f"{value:+z.0%}".replace("-", "−") for value in change["change"].agg(["min", "max"]))
        headline = f"Allowing for its error changes the score's effect by {low if low == high else f'{low} to {high}'}"
    detail = (
        "An event is a race or, in head-to-heads, a win for the side that wins less often. Ten for each term is "
        "comfortable and five is the least. Where the test finds the true score related to a stage's covariates "
        "(p under 0.05), its mean is allowed to depend on them."
    )
    return Finding(headline, table=table.rename_axis("Stage").reset_index(), detail=detail, method=_method(models))


def difference_sizes(models: Models) -> Finding:
    """Table 5."""
    table = comparison.difference_sizes(models)
    close = table.iloc[:2, -1].sum() / table.iloc[:, -1].sum()
    return Finding(
        f"At {table.columns[-1]}, allowing for error moves {percent(close)} of chances by under two percentage points",
        table=table.reset_index(),
        detail="Chances counted by how far apart the sequential and measurement-error models put them.",
        method=_method(models),
    )


def mean_differences(models: Models, stage: str) -> Finding:
    """Tables 6 and 7."""
    table = comparison.mean_differences(models, stage)
    return Finding(
        f"At {stage} the two models' widest mean gap is {percentage_points(table.abs().max().max() / 100)}",
        table=table.round(2).rename(columns="{} error variance".format).rename_axis(columns=None).reset_index(),
        detail="The sequential chance less the measurement-error one, in points, by thirds of the incoming score and "
        "of its error variance: for all, then by how the two models' incoming scores compare.",
        method=_method(models),
    )


def response(models: Models, stage: str, term: str) -> Finding:
    """Figure 2."""
    curves = comparison.response(models, stage, term)
    high = curves[curves["level"] == comparison.THIRDS[-1]]
    plain, corrected = (high["chance"][high["method"] == method].to_numpy() for method in _PAIR)
    return Finding(
        f"Where the score is least sure, the widest gap is {percentage_points(abs(plain - corrected).max())}",
        race_methods.response(
            curves.assign(method=curves["method"].map(METHODS)), f"Change in {term}" if models["naive"].race else term
        ),
        detail=f"Each panel is a real race at {stage}, with '{term}' varied and all else as it was.",
        method=_method(models),
    )


def discrimination(models: Models, seed: int) -> Finding:
    """Figure 3."""
    lines = {method: validation.discrimination(model, seed)["corrected"] for method, model in models.items()}
    own = lines["measurement_error"]
    first, last = (f"{own.iloc[i]:.2f} at {point_text(own.index[i])}" for i in (0, -1))
    return Finding(
        f"Somers' D goes from {first} to {last}",
        race_methods.by_stage(_named(lines), "Somers' D, .632 corrected", ".2f"),
        detail="How well the chances rank winners above losers: 0 is a coin toss and 1 is always right. "
        "The headline is for the measurement-error model.",
        method=_method(models),
    )


def beyond_favourite(models: Models) -> Finding:
    """Figure 4."""
    results = {method: validation.beyond_favourite(models[method]) for method in _PAIR}
    lines = {method: further for method, (_, further) in results.items()}
    bars = {method: further - further.shift(fill_value=0) for method, further in lines.items()}
    favourite, own = results["measurement_error"]
    return Finding(
        f"The favourite wins {percent(favourite)} of races; by {point_text(own.index[-1])} the model calls "
        f"{percent(favourite + own.iloc[-1])}",
        race_methods.by_stage(_named(lines), "Further races called correctly", ".0%", _named(bars)),
        detail="Lines are the total so far and bars each stage's own part, on the races that were fitted.",
        method=_method(models),
    )


def held_out(checks: HeldOut) -> Finding:
    """Which method predicts best, if any can be told from the others."""
    scores = checks.scores()
    # The best was picked from all the methods, so every pair of them has been looked at.
    p = claims.p_values(scores["behind"], scores["se"])
    behind = claims.claims_from(scores["behind"], p, among=math.comb(len(checks.chances), 2))
    # Under a thousandth of log-loss makes no difference to anyone, however sure it is.
    scores["worse"] = np.array([claim.clear for claim in behind]) & (scores["behind"] > 0.001)
    verdicts: dict[str, list[str]] = {}
    for stage in checks.stages:
        level = [_HYPHENATED[method] for method in checks.chances if not scores.loc[(stage, method), "worse"]]
        if len(level) == len(checks.chances):
            verdict = "the methods cannot be told apart"
        elif len(level) == 1:
            verdict = f"the {level[0]} model did best"
        else:
            verdict = f"the {listed(level)} models did best and cannot be told apart"
        verdicts.setdefault(verdict, []).append(point_text(stage))
    said = [f"At {listed(stages, len(stages))}, {verdict}." for verdict, stages in verdicts.items()]
    where = f" at {point_text(checks.stages[-1])}" if len(verdicts) > 1 else ""
    table = scores.drop(columns="worse").round(4).rename(index=METHODS, level="method").reset_index()
    return Finding(
        f"On races held out, {verdict}{where}",
        table=table.set_axis(["Stage", "Method", "Log-loss", "Brier score", "Behind the best", "SE of that"], axis=1),
        detail=" ".join([*said, "Log-loss and the Brier score measure error, so lower is better."]),
        method=_folds(checks.layout.n_races),
    )


def _folds(n_races: int) -> str:
    return f"{FOLDS}-fold cross-validation over {counted(n_races, 'whole race')}."


def _off_by(table: pd.DataFrame) -> str:
    return percentage_points(np.average((table["chance"] - table["won"]).abs(), weights=table["count"]))


def calibration(checks: HeldOut, stage: str, method: str) -> Finding:
    tables = {other: checks.calibration(stage, other) for other in checks.chances}
    return Finding(
        f"At {point_text(stage)}, held-out chances are {_off_by(tables[method])} from the share who won, on average",
        race_methods.calibration(_named(tables)),
        detail=f"{_DIAGONAL} The headline is for the {_HYPHENATED[method]} model.",
        method=_folds(checks.layout.n_races),
    )


def whole_race_scores(checks: WholeRaceHeldOut) -> Finding:
    scores = checks.scores()
    table = scores.round(3).assign(winner_over_half=scores["winner_over_half"].map(percent)).reset_index()
    columns = ["Part of the race", "Winner's log-loss", "Knowing nothing", "Winner given over 50%"]
    part = "at the start" if len(scores) == 1 else f"in the {scores.index[-1].lower()}"
    return Finding(
        f"On races held out, the winner had over a 50% chance {percent(scores['winner_over_half'].iloc[-1])} of the "
        f"time {part}",
        table=table.set_axis(columns, axis=1),
        detail="Log-loss measures error, so lower is better. Knowing nothing gives all who are racing the same chance.",
        method=_folds(checks.n_races),
    )


def whole_race_calibration(checks: WholeRaceHeldOut) -> Finding:
    tables = {stake: checks.calibration(stake) for stake in checks.chances}
    return Finding(
        f"Held-out chances of winning are {_off_by(tables['Winning'])} from what happened, on average",
        race_methods.calibration(tables),
        detail=f"{_DIAGONAL} Every point of every race is counted.",
        method=_folds(checks.n_races),
    )


def whole_race_estimates(analysed: AnalysedRaces) -> Finding:
    model = analysed.whole_race
    estimates = model.coefficients()
    said = [
        f"{estimate:z.2f} ± {se:.2f}".replace("-", "−") for estimate, se in estimates[["estimate", "se"]].to_numpy()
    ]
    table = estimates.assign(said=said).pivot(index="term", columns="covered", values="said").reindex(model.terms)
    table = table.rename(columns=lambda share: f"{share:.0%} covered" if share else "Before the start")
    return Finding(
        f"The whole-race model has {len(model.terms)} terms, fitted to {counted(model.n_races, 'race')}",
        table=table.rename_axis(index="Term", columns=None).reset_index(),
        detail="Each cell is the term's effect on the score, with its standard error; a lead of 1 in score wins about "
        "two duels in three. The terms overlap, so read them together and not one by one. "
        f"{len(model.stops):,} of {model.starters:,} starters did not finish, and every chance allows for that.",
        method="A model of the first three places, whose coefficients change smoothly with the distance covered.",
    )
