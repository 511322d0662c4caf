"""The numerical core of the multilevel models. It sees arrays, never tables or names.

    η = offset + Xβ + ZΛ(θ)u,      u ~ N(0, Q⁻¹),      H = Q + ΛᵀZᵀWZΛ

Q is the identity except along a drift, where it is tridiagonal. The engine's own words:

- term: a level, a drift or a curve. Each owns one stretch of u.
- unit: one member of a term, such as an athlete. A drift's units are its points: a path at one time.
- effect: one entry of u.
- axis: one kind of effect, such as the athletes' slopes. u holds its axes end to end.
- column: a distinct predictor with a random slope, after a constant. z holds a row's columns.
- loadings: the (column, axis) matrix A, which is Λ written for those two. A row gains zᵀA times its effects.
- cell: one combination of units, one from each level and drift. A cell's rows share their effects, so
  they are summed first: to totals Σ z·value, and to moments G = Σ w zzᵀ.
- piece: a run of whole cells whose rows fit in the processor's cache.
- system: how H is stored and factored. It is a tree for nested levels, and otherwise sparse.
- leaf, front: in a tree, a unit of the finest level, and its share of H among all the effects above it.
- link: in a sparse system, an entry of H that some cell or some step of a drift fills.
- round, core: effects that do not touch and so are eliminated at once, and the dense blocks left at the end.
- slack: twice what an unfinished search for the most likely effects has still to gain.
"""
