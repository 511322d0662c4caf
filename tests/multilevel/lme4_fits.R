# Writes lme4's fits of the simulated samples to lme4_fits.json, for test_against_lme4.py.
# Run from the top of the checkout: Rscript tests/multilevel/lme4_fits.R
suppressMessages({library(lmerTest); library(jsonlite)})

paper <- "goals ~ hthg + htag + sa + fouls + cards + home1h + away1h + offset(log(players))"
case <- function(sample, formula, family, quadrature = 1, reml = FALSE) as.list(environment())
cases <- list(
  case("football", paste(paper, "+ (1 | season)"), "poisson"),
  case("football", "goals ~ sa + (1 + sa | season)", "poisson"),
  case("football", "goals ~ sa + fouls + (1 + sa | league:season) + (1 | league)", "poisson"),
  case("football", "goals ~ league * sa + I(sa^2) + (1 + sa || season)", "poisson"),
  case("football", "home_goals ~ 1 + (1 | home_team) + (1 | away_team) + (1 | season)", "poisson"),
  case("football", "home_goals ~ sa + (1 | home_team)", "poisson", 11),
  case("football", "cbind(home_goals, goals - home_goals) ~ scale(fouls) + (1 | home_team) + (1 | away_team)", "binomial"),
  case("football", "home1h ~ sa + (1 | home_team)", "binomial", 11),
  case("football", "home_goals ~ sa + (1 | league:season)", "negative_binomial"),
  case("lanes", "time_2000m ~ time_500m + (1 | race) + (1 | crew)", "gaussian", reml = TRUE),
  case("lanes", "time_2000m ~ round + log(time_500m) + (1 | crew)", "gaussian"),
  case("football", "goals ~ 0 + league + sa + (1 + sa | season)", "gaussian", reml = TRUE),
  case("football", "goals ~ 0 + league + sa:factor(home1h) + (1 | season/league)", "gaussian", reml = TRUE)
)

invisible(Sys.setlocale("LC_COLLATE", "C"))
tight <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-11)
fitted_case <- function(case) {
  rows <- read.csv(file.path("sample_data", paste0(case$sample, ".csv")))
  formula <- as.formula(case$formula)
  fit <- switch(case$family,
    gaussian = lmer(formula, rows, REML = case$reml, control = lmerControl(optimizer = "bobyqa")),
    negative_binomial = glmer.nb(formula, rows, control = tight),
    glmer(formula, rows, family = case$family, nAGQ = case$quadrature, control = tight)
  )
  table <- coef(summary(fit))
  # With more than one point lme4 leaves constants out of its log-likelihood, so it is not recorded.
  c(case, list(
    loglik = if (case$quadrature == 1) as.numeric(logLik(fit)),
    terms = I(rownames(table)), estimate = I(table[, "Estimate"]), se = I(table[, "Std. Error"]),
    df = if (case$family == "gaussian") I(table[, "df"]),
    variances = I(unlist(lapply(VarCorr(fit), diag), use.names = FALSE)),
    dispersion = switch(case$family, gaussian = sigma(fit), negative_binomial = getME(fit, "glmer.nb.theta")),
    fitted = head(unname(fitted(fit))),
    effects = if (case$quadrature == 1) I(sort(ranef(fit)[[1]][, 1])[1:4])
  ))
}
result <- list(lme4 = as.character(packageVersion("lme4")), cases = lapply(cases, fitted_case))
writeLines(toJSON(result, auto_unbox = TRUE, digits = I(9), null = "null", pretty = TRUE), "tests/multilevel/lme4_fits.json")
