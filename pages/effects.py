"""What goes with the response, how its variation is shared, where each unit stands, and the paper's tables."""

from modelling.seasons import effects, ranking, trajectories
from modelling.seasons.paper_tables import paper_tables, variance_intervals
from pages.shared import navigation, needs, progress, season
from pages.shared.findings import show
from pages.shared.heading import Heading
from pages.shared.widgets import choose, switch

navigation.page()
heading = Heading("Effects")
data = needs.require()
study = season.study()
levels = {level.name: study.level_words(level.group) for level in study.fit.levels}
views = ["Predictors", "Ranking", "Variance shares", "Tables"] if levels else ["Predictors", "Tables"]
if levels and not study.fit.model.predictors and not study.fit.model.smooths:
    views.remove("Predictors")
view = heading.views(views, "effects_view")
season.show_cautions(study, grave=True)

if view == "Predictors":
    show(season.remember("effects", lambda: effects.effects(study)), "effects")
elif view == "Ranking":
    own = (level for level in study.fit.levels if level.group == (data.roles.who,))
    first = next(own, None) or trajectories.line_level(study)
    level = choose(
        "Rank each", list(levels), "ranked_level", first.name if first else None, format_func=levels.get, width=240
    )
    show(season.remember(("ranking", level), lambda: ranking.ranking(study, level)), "ranking")
elif view == "Variance shares":
    paper = data.roles.adapter == "football" and switch("As the football paper counts them", "paper_shares")
    show(effects.shares(study, "paper" if paper else "average"), "shares")
    if switch("Add bootstrap intervals for the variances", "variance_intervals"):
        with progress.doing("Resampling") as report:
            found = season.remember("variance intervals", lambda: variance_intervals(study, report))
        show(found, "variance_intervals")
else:
    for name, finding in season.remember("paper tables", lambda: paper_tables(study)).items():
        show(finding, name)

season.show_cautions(study, grave=False)
