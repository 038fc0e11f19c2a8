"""A polynomial basis that stays well conditioned on the data, unlike the monomials 1, x, x², …

At x = 2001…2020, the columns x¹⁹ and x²⁰ are collinear to within rounding. Newton's basis with the nodes in
Leja order spans the same polynomials: φ₀ = 1 and φₘ₊₁ = φₘ·(x − nodeₘ) / scaleₘ, where nodeₘ is the data
point at which |φₘ| is largest.
"""

from dataclasses import dataclass

import numpy as np

from ..run import Floats
from .scaling import RELATIVE_ERROR


@dataclass(frozen=True)
class NewtonBasis:
    nodes: Floats
    scales: Floats  # powers of two, so that division by them is exact
    low: float  # the range of the data
    high: float

    @classmethod
    def from_points(cls, x: Floats, degree: int) -> tuple[NewtonBasis, Floats]:
        """Return the basis and its values (N, M + 1) at `x`. M < `degree` if too few `x` are distinct."""
        columns, nodes, scales = [np.ones(len(x))], [x.min()], []
        while len(columns) <= degree:
            column = columns[-1] * (x - nodes[-1])
            column[np.abs(x - nodes[-1]) <= RELATIVE_ERROR * abs(nodes[-1])] = 0  # 0.1 + 0.2 equals 0.3
            peak = np.abs(column).argmax()
            if column[peak] == 0:
                break
            nodes.append(x[peak])
            scales.append(2.0 ** np.frexp(column[peak])[1])
            columns.append(column / scales[-1])
        basis = cls(np.array(nodes[:-1]), np.array(scales), float(nodes[0]), float(x.max()))
        return basis, np.array(columns).T

    def evaluate(self, coefficients: Floats, x: Floats) -> Floats:
        """Return Σ coefficientₘ·φₘ(x), by Horner's rule."""
        f = np.full(x.shape, coefficients[-1])
        for m in reversed(range(len(coefficients) - 1)):
            f = coefficients[m] + f * (x - self.nodes[m]) / self.scales[m]
        return f

    def to_monomials(self, centre: float = 0.0, unit: float = 1.0) -> Floats:
        """Return the matrix whose column m is φₘ in ascending powers of (x − `centre`) / `unit`."""
        columns = np.eye(len(self.nodes) + 1)
        for m, (node, scale) in enumerate(zip(self.nodes, self.scales, strict=True)):
            columns[: m + 2, m + 1] = np.convolve(columns[: m + 1, m], [centre - node, unit]) / scale
        return columns
