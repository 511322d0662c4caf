"""What was made of a table of races, for the user to confirm."""

import numpy as np
import pandas as pd

from modelling.races import finishing, sentences
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.covariates import derive, first_race_derived
from modelling.races.entries import Entries
from modelling.races.fields import field_any, field_best, field_count
from modelling.races.sections import Sections
from modelling.races.specification import START
from modelling.sequential.chain import SequentialModel
from modelling.wording.figures import clock
from modelling.wording.phrases import counted, listed, quoted
from modelling.wording.phrases import sentences as paragraph


def unusual(entries: Entries) -> pd.DataFrame:
    """Each kind of irregularity that occurs: how often, an example, and what is done about it."""
    about, race, status = entries.about, entries.race, entries.about["status"]
    first, decided = ~about["race"].duplicated(), about["won"].notna()
    field = not entries.sheet.head_to_head
    fastest = field_best(about["finish"].where(about["place"].notna()).to_numpy(), race)
    usual = about["length"][first].value_counts(normalize=True)
    shorter = (about["length"] < usual.index[0]) & (usual.iloc[0] >= 0.5)
    kinds = [
        ("Shorter races", first & decided & shorter, "Decided where their times end"),
        ("Races with no result", first & ~decided, "Not fitted; drawn as far as they go"),
        ("Dead heats", first & (field_count((about["won"] == 1).to_numpy(), race) > 1), "The win is shared"),
        ("Races with one competitor", (np.bincount(race)[race] == 1) & field, "Not fitted"),
        (
            "Winners who were not the fastest",
            (about["won"] == 1) & (about["finish"] > fastest + 1e-6),
            "The stated result stands",
        ),
        ("Disqualified", status == finishing.DISQUALIFIED, "No place, whatever their time"),
        ("No place or official time", status == finishing.UNPLACED, "No place, as if disqualified"),
        ("Non-finishers", status == finishing.NOT_FINISHED, "Beaten; their chance ends where their times do"),
        ("Non-starters", status == finishing.NOT_STARTED, "Given no chance"),
        ("Lapped finishers", status == finishing.LAPPED, "Placed behind those with more laps"),
        ("Unnamed competitors", about["unnamed"] & field, "Kept, numbered, and given no form"),
        ("Competitors with a missed split", entries.guessed.any(axis=1), "Estimated from the field's split there"),
        (
            "Results that rest on a missed lap",
            first & field_any(about["estimated"].to_numpy(), race),
            "Add placings to be sure",
        ),
        ("Times out of order, or 60 times off", about["wrong"], "Set aside, and the race not fitted"),
    ]
    rows = [
        (kind, int(flag.sum()), done, about["race"].iloc[int(np.argmax(flag))])
        for kind, flag, done in kinds
        if flag.any()
    ]
    rows += [(reason, count, "Left out", "") for reason, count in entries.left_out.items()]
    if entries.unread:
        rows.append(("Other columns with times", len(entries.unread), "Not used", quoted(entries.unread)))
    return pd.DataFrame(rows, columns=["What", "How many", "What is done", "For example"])


def summary(entries: Entries, analysed: AnalysedRaces | None = None) -> str:
    """What was read, how the times were taken, and what decides the order."""
    sheet, read = entries.sheet, counted(len(entries.races), "race")
    said = [f"{read} read and {analysed.fit.n_races:,} fitted." if analysed else f"{read} read."]
    if sheet.marks:
        kind = "the time of one stretch" if sheet.lap_times else "a running time"
        if sheet.time_of_day and sheet.pursuit:
            kind = "a time of day, counted from the first start"
        elif sheet.time_of_day and (sheet.start or (sheet.long and sheet.long.start)):
            kind = "a time of day, counted from the competitor's own start"
        elif sheet.time_of_day:
            kind = "a time of day, counted from a common start that is estimated"
        said.append(f"Each of the {counted(len(sheet.marks), 'mark')} holds {kind}.")
    deciding = [f"'{column}'" for column in (sheet.outcome, sheet.status, sheet.total) if column]
    if not sheet.outcome and not sheet.total:
        deciding.append("the times")
    return paragraph(*said, f"The order comes from {listed(deciding)}.")


def finishing_order(race: Entries, analysed: AnalysedRaces | None = None) -> pd.DataFrame:
    """One race as it was read: its order, its running times, and the covariates that any stages take from it."""
    about = race.about
    shown = {"Result": sentences.places_text(about), "Competitor": about["competitor"].tolist()}
    if race.sheet.head_to_head:
        shown["Opponent"] = about["opponent"].tolist()
    if race.sheet.marks:
        sections = Sections.of(race)
        for point, seconds in zip(sections.route.points[1:], sections.running(race).T[1:], strict=True):
            shown[point] = ["" if np.isnan(time) else clock(time) for time in seconds]
    if analysed and isinstance(analysed.fit, SequentialModel):
        derived = derive(race, list(analysed.fit.stages))
        for term in (term for terms in analysed.fit.covariates.values() for term in terms):
            if term in derived:
                shown[term] = derived[term].values.round(3).tolist()
            elif term in race.table.columns:
                shown[term] = race.table[term].tolist()
    return pd.DataFrame(shown)


def results(entries: Entries) -> pd.DataFrame:
    """Every race's finishing order."""
    order = np.lexsort((entries.about["place"], entries.race))
    columns = (
        ["race", "competitor", "opponent", "place"]
        if entries.sheet.head_to_head
        else ["race", "competitor", "place", "status", "finish"]
    )
    return entries.about[columns].iloc[order].rename(columns={"finish": "seconds"}).reset_index(drop=True)


def offered(entries: Entries, stages: list[str]) -> dict[str, list[str]]:
    """The derived covariates that each stage may use. What is known before the start goes with the first."""
    derived = first_race_derived(entries, stages)
    home = {name: stages[0] if own.stage == START else own.stage for name, own in derived.items() if stages}
    return {stage: [name for name in home if home[name] == stage] for stage in stages}
