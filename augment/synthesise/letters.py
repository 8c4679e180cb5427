"""Which letters people use in mathematics, and which of them stand in for each other."""

import random
from collections.abc import Container, Sequence
from itertools import accumulate

# Rough shares, in uses a thousand. They are estimates, not counts of any collection.
_USES = {
    "x": 130, "y": 65, "a": 60, "n": 60, "b": 40, "z": 40, "d": 30, "i": 30, "t": 30, "c": 28, "f": 26, "k": 24,
    "m": 24, "r": 24, "p": 22, "e": 18, "s": 17, "u": 16, "v": 15, "g": 14, "j": 14, "q": 14, "h": 12, "l": 9, "w": 8,
    "o": 2, "cap_a": 13, "cap_b": 10, "cap_c": 10, "cap_r": 10, "cap_e": 8, "cap_f": 8, "cap_n": 8, "cap_p": 8,
    "cap_s": 8, "cap_t": 8, "cap_l": 7, "cap_m": 7, "cap_v": 7, "cap_h": 6, "cap_x": 6, "cap_d": 5, "cap_g": 5,
    "cap_i": 5, "cap_k": 3, "cap_y": 3, "cap_q": 2.5, "cap_j": 2, "cap_u": 2, "cap_w": 2, "cap_z": 2, "cap_o": 1,
    "alpha": 10, "theta": 9, "pi": 8, "beta": 7, "mu": 6, "phi": 6, "gamma": 5, "lambda": 5, "sigma": 5, "delta": 4,
    "small_delta": 2.5, "omega": 2.2, "epsilon": 2, "rho": 2, "tau": 1.6, "psi": 1.5, "nu": 1.2, "eta": 1.2,
    "cap_gamma": 1.2, "cap_omega": 1.2, "xi": 1, "cap_phi": 0.9, "cap_lambda": 0.8, "zeta": 0.7, "cap_psi": 0.7,
    "chi": 0.5, "kappa": 0.5,
}  # fmt: skip
_OWN_USES = 20
"""For a symbol of the user's own."""
_EVENNESS = 0.75
"""An exponent on the shares, so that rare letters are seen often enough to be learned."""
_FAMILIES = ("xyztuvwrs", "abcpqkm", "ijklmnpr", "fghuvp")
_IN_FAMILY = 0.55


class Letters:
    """Draws among the `available` letters, and the `own` symbols of a user, which stand wherever a letter may."""

    def __init__(self, available: Container[str], own: Sequence[str], dice: random.Random) -> None:
        uses = {name: share for name, share in _USES.items() if name in available} | dict.fromkeys(own, _OWN_USES)
        self.names, self._dice = list(uses), dice
        self._cumulative = list(accumulate(share**_EVENNESS for share in uses.values()))
        self._kin = {name: [other for other in uses if _are_kin(name, other)] for name in uses}
        self._kin_weights = {name: [uses[other] ** _EVENNESS for other in kin] for name, kin in self._kin.items()}

    def __contains__(self, label: object) -> bool:
        return label in self._kin

    def any(self) -> str:
        return self._dice.choices(self.names, cum_weights=self._cumulative)[0]

    def in_place_of(self, letter: str) -> str:
        """Mostly one that plays the same part: an index for an index, a capital for a capital."""
        if self._dice.random() < _IN_FAMILY:
            return self._dice.choices(self._kin[letter], self._kin_weights[letter])[0]
        return self.any()


def _are_kin(one: str, other: str) -> bool:
    if len(one) == len(other) == 1:
        return one == other or any(one in family and other in family for family in _FAMILIES)
    return _alphabet(one) == _alphabet(other)


def _alphabet(name: str) -> str:
    if len(name) == 1:
        return "small"
    return "capital" if len(name.removeprefix("cap_")) == 1 else "other"
