"""What goes with the response, how its variation is shared, where each unit stands, and the paper's tables."""

from modelling.seasons import effects
from modelling.seasons.paper_tables import paper_tables, variance_intervals
from modelling.seasons.words import level_words
from pages.shared import cache, navigation, season, state
from pages.shared.findings import show
from pages.shared.heading import Heading
from pages.shared.widgets import choose, progress, switch

navigation.page()
heading = Heading("Effects")
state.require_data()
fit = season.fit()
levels = {level.name: level_words(level.group) for level in fit.design.levels}
view = heading.views(["Predictors", *["Ranking", "Variance shares"] * bool(levels), "Tables"], "effects_view")
season.show_cautions(fit, grave=True)

if view == "Predictors":
    show(effects.effects(fit), "effects")
elif view == "Ranking":
    level = choose("Rank each", list(levels), "ranked_level", format_func=levels.get, width=240)
    show(effects.ranking(fit, level), "ranking")
elif view == "Variance shares":
    paper = switch("As the football paper counts them", "paper_shares")
    show(effects.shares(fit, "paper" if paper else "average"), "shares")
    if switch("Add bootstrap intervals for the variances", "variance_intervals"):
        with progress() as report:
            found = cache.remember(("variance intervals", fit.model), lambda: variance_intervals(fit, report))
        show(found, "variance_intervals")
else:
    for name, finding in paper_tables(fit).items():
        show(finding, name)

season.show_cautions(fit, grave=False)
