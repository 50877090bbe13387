"""Finds one study's variants among another's, and tells which count the other allele."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linkagelab.data.wording import listed
from linkagelab.wording import counted

_UNSEEN = {"0", "."}  # PLINK's name for the second allele where every call is the same
_COMPLEMENT = {"A": "T", "C": "G", "G": "C", "T": "A"}


@dataclass(frozen=True)
class VariantMatch:
    places: np.ndarray  # of each wanted variant, among those at hand
    swapped: np.ndarray  # whether the one at hand counts the other allele
    notes: list[str]


def match_variants(wanted: pd.DataFrame, at_hand: pd.DataFrame) -> VariantMatch:
    """By name, or else by chromosome and position; the alleles must agree, on either strand."""
    near = at_hand.index.isin(wanted.index) | at_hand["position"].isin(wanted["position"])
    by_name, by_locus = {}, dict[tuple[str, int], list[Any]]()
    for row in at_hand.assign(place=np.arange(len(at_hand)))[near].itertuples():
        by_name[row.Index] = [row]
        if row.position:  # 0 is an unknown position
            by_locus.setdefault((row.chromosome, row.position), []).append(row)
    options = [
        (row, by_name.get(row.Index, []) + by_locus.get((row.chromosome, row.position), []))
        for row in wanted.itertuples()
    ]
    if absent := [row.Index for row, rows in options if not rows]:
        raise ValueError(
            f"the genotypes lack {listed(absent)}, by name and by chromosome and position."
        )
    found = [_best(row, rows) for row, rows in options]
    renamed, flipped, swapped, places = np.array(found, int).reshape(-1, 4).T
    either_strand = wanted["allele"].map(_COMPLEMENT) == wanted["other_allele"]
    if flipped.any() and either_strand.any():
        raise ValueError(
            f"the strand of {listed(wanted.index[flipped > 0])} is not the model's, so that of "
            f"{listed(wanted.index[either_strand])} (A/T or C/G) is in doubt. Put both studies on "
            "one strand (`plink --flip`)."
        )
    told = {
        "Matched {} by chromosome and position: {}.": renamed > 0,
        "Read {} from the other strand: {}.": flipped > 0,
        "Counted the model's allele in {} whose alleles are swapped: {}.": swapped > 0,
        "Assumed the model's strand for {} with alleles A/T or C/G: {}.": either_strand.to_numpy(),
    }
    notes = [
        note.format(counted(which.sum(), "variant"), listed(wanted.index[which]))
        for note, which in told.items()
        if which.any()
    ]
    return VariantMatch(places, swapped > 0, notes)


def _best(wanted: Any, options: list[Any]) -> tuple[bool, bool, bool, int]:
    """Whether the closest of the options is renamed, flipped and swapped, and its place."""
    alleles, fits = (wanted.allele, wanted.other_allele), []
    for row in options:
        for flipped in (False, True):
            pair = [_COMPLEMENT.get(a, a) if flipped else a for a in (row.allele, row.other_allele)]
            for swapped in (False, True):
                pairs = zip(alleles, pair[::-1] if swapped else pair, strict=True)
                if all(a == b or _UNSEEN & {a, b} for a, b in pairs):
                    fits.append((row.Index != wanted.Index, flipped, swapped, row.place))
    if not fits:
        raise ValueError(
            f"{options[0].Index!r} has the alleles {options[0].allele}/{options[0].other_allele}, "
            f"but the model's {wanted.Index!r} has {'/'.join(alleles)}."
        )
    return min(fits)
