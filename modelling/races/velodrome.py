"""How far a rider really travels between marks on a banked track."""

import numpy as np

from modelling.errors import InputError
from modelling.numerics import Floats
from modelling.races.specification import Velodrome


def path_lengths(track: Velodrome, distances: Floats, positions: Floats) -> Floats:
    """Metres ridden up to each mark from the one before, (entries, marks).

    Riding u metres up a bend banked at θ widens its radius R by u cos θ, so that part is longer by u cos θ / R.
    The rider is taken to move steadily from one mark's position to the next.
    """
    bend = np.pi * track.bend_radius
    if not (0 < 2 * bend <= track.lap and 0 <= track.bend_banking < 90):
        raise InputError("That velodrome cannot be built. Two half circles must fit in a lap, banked under 90°.")
    past_bend_entry = np.append(0, distances) - distances[-1] - track.to_go - track.finish_to_bend
    half_laps, into = np.divmod(past_bend_entry, track.lap / 2)
    on_bends = np.diff(half_laps * bend + np.minimum(into, bend))
    up = track.position_width * positions
    before = np.column_stack([up[:, 0], up[:, :-1]])
    widening = (before + up) / 2 * np.cos(np.radians(track.bend_banking)) / track.bend_radius
    return np.hypot(np.diff(distances, prepend=0) + on_bends * widening, up - before)
