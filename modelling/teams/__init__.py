"""One model of teams: ratings that move match by match, forecasts, tables and outlooks."""
