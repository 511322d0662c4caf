"""One athlete: where their level stands, how it is changing, and what they may do next."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from modelling.athletes.careers import Careers
from modelling.athletes.drawing import career_of, time_axis
from modelling.athletes.sentences import cut_off_caution, level_words, method_note, range_text
from modelling.charts import athlete_lines
from modelling.findings import Finding
from modelling.wording import claims
from modelling.wording.figures import a_chance, decimals_in, percent, still_open
from modelling.wording.phrases import counted, opening, sentences

_STANDARDS_DRAWN = 60
_NEGLIGIBLE = 1e-3  # of the results' spread


def trajectory(
    careers: Careers, athlete: str, others: Sequence[str] = (), by_age: bool = False, until: float | None = None
) -> Finding:
    """Every result, the level and the forecast, with any `others` laid over them."""
    until, by_age = careers.moment_ahead(athlete, until), by_age and careers.age is not None
    lines = [career_of(careers, athlete, by_age=by_age, until=until, full=not others)]
    lines += [career_of(careers, other, by_age=by_age) for other in others]

    headline, pace, claim = _trend(careers, athlete)
    return Finding(
        headline=headline,
        figure=athlete_lines.careers(lines, careers.measure, time_axis(careers, lines, by_age)),
        detail=sentences(
            pace,
            _against_the_curve(careers, athlete),
            _forecast_sentence(careers, athlete, until),
            _unusual_sentence(lines[0].unusual),
            cut_off_caution(careers),
        ),
        method=method_note(careers),
        claim=claim,
    )


def _trend(careers: Careers, athlete: str) -> tuple[str, str, claims.Claim]:
    """A headline, a remark and their claim: of the latest step of time or, if only that is clear, the whole record."""
    measure, time = careers.measure, careers.time
    first, last = careers.results_of(athlete)["moment"].iloc[[0, -1]]
    starts = [last - time.step, first] if first <= last - 2 * time.step else [last - time.step]
    changes = careers.change([athlete] * len(starts), np.full(len(starts), last), since=np.array(starts))
    found = claims.claims_from(changes["change"], changes["p"])
    latest, whole = found[0], found[-1]

    now = measure.amount(changes["now"].iloc[0])
    level = f"{careers.whose(athlete, level_words(measure))} was {now} {time.at(last)}"
    moved = f"{measure.change(latest.estimate)} than {time.step_text} before"
    if first > last - time.step:
        return f"{level}, with too short a record to show a trend", "", claims.Claim(estimate=latest.estimate, p=1.0)
    if latest.clear:
        return f"{level}, {moved}", "", latest
    remark = f"The best estimate is {moved}, which luck could explain."
    if abs(latest.estimate) <= _NEGLIGIBLE * careers.results["value"].std():
        remark = ""
    if whole.clear:
        return f"{level}, {measure.change(whole.estimate)} than {time.at(first)}", remark, whole
    return f"{level}, with no clear change from {time.step_text} before", remark, latest


def standard_chance(careers: Careers, athlete: str, standard: float | None = None, at: float | None = None) -> Finding:
    """The chance of beating a standard, which by default is the athlete's recent best."""
    measure, moment = careers.measure, careers.moment_ahead(athlete, at)
    values = careers.results_of(athlete)["value"]
    named = "" if standard is not None else "a recent best of "
    standard = recent_best(careers, athlete) if standard is None else standard
    level, result = (row for _, row in careers.forecast(athlete, moment).iterrows())
    reach = (result["upper"] - result["lower"]) / 2
    low, high = min(result["lower"] - reach, standard), max(result["upper"] + reach, standard)
    standards = np.linspace(max(low, 0) if values.min() >= 0 else low, high, _STANDARDS_DRAWN)
    *chances, chance = careers.chance_of_beating(athlete, [*standards, standard], moment)
    chance = still_open(chance)
    beaten = int((careers.better * (values - standard) > 0).sum())
    decimals = decimals_in([*values, standard])
    marked = standard, chance, f"{measure.figure(standard, decimals)}: {percent(chance)}"
    when = opening(careers.time.at(moment))
    verb = "going above" if measure.lower_is_better is None else "beating"
    return Finding(
        headline=f"{when}, {athlete} has {a_chance(chance)} of {verb} {named}{measure.amount(standard, decimals)}",
        figure=athlete_lines.chance_curve(standards, np.array(chances), measure, marked=marked),
        detail=sentences(
            f"That is for one result{_out_of(careers, athlete)}, likely to be from {range_text(measure, result)}.",
            f"So far it has been done in {beaten:,} of {counted(len(values), 'result')}." if not named else "",
            f"The level then should lie from {range_text(measure, level)}.",
        ),
        method=method_note(careers),
    )


def rival_chance(careers: Careers, athlete: str, rival: str, at: float | None = None) -> Finding:
    measure, moment = careers.measure, careers.moment_ahead(athlete, at)
    ahead, level = careers.chance_against(athlete, rival, moment)
    rows = {}
    for name in (athlete, rival):
        own_level, own_result = (row for _, row in careers.forecast(name, moment).iterrows())
        rows[name] = {
            "Level": measure.figure(own_level["expected"]),
            "Likely level": range_text(measure, own_level),
            "Likely result": range_text(measure, own_result),
            "Last result": careers.time.label(careers.last_moment(name)),
        }
    verb = "a higher figure than" if measure.lower_is_better is None else "beating"
    chance = a_chance(still_open(ahead))
    return Finding(
        headline=f"{opening(careers.time.at(moment))}, {athlete} has {chance} of {verb} {rival}",
        table=pd.DataFrame(rows).T.rename_axis("Athlete"),
        detail=sentences(
            "That is for one result each, in the same conditions. The ranges hold four times in five.",
            f"They have {a_chance(level)} of finishing level." if level >= 0.005 else "",
        ),
        method=method_note(careers),
    )


def recent_best(careers: Careers, athlete: str) -> float:
    """Among those of the last step of time, and with at least half of their usual tries or minutes."""
    results = careers.results_of(athlete)
    results = results[results["moment"] >= careers.last_moment(athlete) - careers.time.step]
    offsets = careers.fit.model.offsets
    sizes = careers.rows.loc[results.index, offsets[0].column] if offsets else results["tries"]
    values = results.loc[sizes >= sizes.median() / 2, "value"]
    return float(values.max() if careers.better > 0 else values.min())


def curve_claim(careers: Careers, athlete: str) -> claims.Claim:
    """How far the athlete's last level is from that of a typical athlete of the same age."""
    fit, rows = careers.fit, careers.rows_at([athlete], [careers.last_moment(athlete)])
    if not careers.personal_levels:
        return claims.Claim(estimate=0.0, p=1.0)
    own, typical = (fit.expected(fit.centre(rows, levels)) for levels in (careers.own_levels, careers.shared_levels))
    return claims.strongest_from(own - typical, fit.effects_in(rows, levels=careers.personal_levels)["p"])


def _against_the_curve(careers: Careers, athlete: str) -> str:
    if len(careers.athletes) < 3:
        return ""
    claim, measure = curve_claim(careers, athlete), careers.measure
    typical = "the typical athlete here"
    if careers.age:
        age = careers.ages_at([athlete], [careers.last_moment(athlete)])[0]
        typical = f"the typical {int(age)}-year-old here"
    if not claim.clear:
        return f"The level is not clearly apart from that of {typical}."
    better = measure.is_better(claim.estimate)
    lead = "The level is"
    if careers.age and better is not None:
        lead = "The level is ahead of the curve," if better else "The level is behind the curve,"
    return f"{lead} {measure.change(claim.estimate)} than that of {typical}."


def _forecast_sentence(careers: Careers, athlete: str, moment: float) -> str:
    measure, result = careers.measure, careers.next_result(athlete, moment).iloc[0]
    expected, likely = measure.amount(result["expected"]), range_text(measure, result)
    return f"Expect about {expected} {careers.time.at(moment)}, with four results in five from {likely}."


def _unusual_sentence(unusual: np.ndarray | None) -> str:
    if unusual is None or not unusual.any():
        return ""
    return f"Rings mark {counted(int(unusual.sum()), 'result')} far from the level of the time."


def _out_of(careers: Careers, athlete: str) -> str:
    tries = careers.fit.model.trials
    return f" from {careers.usual_tries(athlete):,.0f} {careers.roles.name(tries)}" if tries else ""
