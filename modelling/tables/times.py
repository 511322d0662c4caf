from modelling.times import to_seconds as to_seconds
