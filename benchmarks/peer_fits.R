# Times R's fit of each model in time_and_families.json, and prints its CPU seconds, one a line.
# Usage: Rscript peer_fits.R <data folder>
suppressMessages({library(glmmTMB); library(ordinal); library(mgcv)})
read <- function(file) read.csv(file.path(commandArgs(TRUE)[1], file), stringsAsFactors = TRUE)
training <- transform(read("simulated/training_log.csv.gz"), athlete = factor(athlete), time = numFactor(day))
batting <- transform(read("athletes/batting.csv.gz"), time = numFactor(season))
use <- transform(read("classic/contraception.csv"), district = factor(district))
matches <- read("football/paper_matches.csv")

fits <- expression(
  glmmTMB(jump_cm ~ sleep + (1 | athlete) + ou(time + 0 | athlete), training),
  glmmTMB(sprints ~ sleep + (1 | athlete) + ou(time + 0 | athlete), training, poisson),
  glmmTMB(load ~ sleep + (1 | athlete), training, Gamma(link = "log")),
  glmmTMB(cbind(made, shots - made) ~ sleep + (1 | athlete), training, betabinomial),
  glmmTMB(duels ~ sleep + (1 | athlete), training, poisson, ziformula = ~1),
  clmm(factor(soreness) ~ sleep + (1 | athlete), data = training),
  glmmTMB(cbind(home_runs, plate_appearances - home_runs) ~ scale(age) + I(scale(age)^2) + (1 | season) +
            ou(time + 0 | player), batting, binomial),
  gam(use ~ s(age) + s(district, bs = "re"), binomial, use, method = "ML"),
  gam(cards ~ s(fouls) + s(season, bs = "re"), poisson, matches, method = "ML")
)
# The first fit of a session loads code, which is not the peer's own cost.
invisible(eval(fits[[3]]))
for (fit in fits) {
  seconds <- system.time(model <- eval(fit))
  cat(seconds[["user.self"]] + seconds[["sys.self"]], "\n")
}
