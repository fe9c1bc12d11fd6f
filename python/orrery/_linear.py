"""A plant's linear model."""
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from ._calls import Array, Pointer, texts, view


@dataclass(frozen=True, eq=False)
class LinearModel:
    """dx/dt = A x + B u and y = C x + D u, in deviations from the point `x`, `u`, `y`, with time in seconds."""
    states: list[str]
    inputs: list[str]
    outputs: list[str]
    A: Array
    B: Array
    C: Array
    D: Array
    x: Array
    u: Array
    y: Array
    rates: Array  # of the states at that point; they are 0 at rest
    gains: Array  # like D: where a unit step in each input leads
    poles: npt.NDArray[np.complex128]
    sampled_states: int  # This many sampled states, and this many dead times, are approximated.
    dead_times: int


def linear_model_of(found: Pointer) -> LinearModel:
    n, m, p = found.state_count, found.input_count, found.output_count
    shapes = {"A": (n, n), "B": (n, m), "C": (p, n), "D": (p, m), "x": (n,), "u": (m,), "y": (p,), "rates": (n,),
              "gains": (p, m)}
    return LinearModel(
        states=texts(found.states, n), inputs=texts(found.inputs, m), outputs=texts(found.outputs, p),
        poles=view(found.poles, 2 * n).copy().view(np.complex128),
        sampled_states=found.sampled_states, dead_times=found.dead_times,
        **{name: view(getattr(found, name.lower()), *shape).copy() for name, shape in shapes.items()})
