"""Matching the ids of one file to those of another."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import PureWindowsPath

from core.datasets.folders import VIDEO_SUFFIXES
from core.errors import UserError


def match_ids(wanted: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """The known id for each wanted one that has any. Folders, extensions and case may differ; 7010 is video7010."""
    spellings: list[Callable[[str], str]] = [str, _stem, lambda name: _stem(name).casefold(), _number]
    indexes: list[dict[str, list[str]]] = [{} for _ in spellings]
    for name in known:
        for spell, index in zip(spellings, indexes, strict=True):
            index.setdefault(spell(name), []).append(name)

    matches = {}
    for name in wanted:
        for spell, index in zip(spellings, indexes, strict=True):
            found = index.get(spell(name), [])
            if spell is _number:  # cat1 is not dog1: one side must be a bare number
                found = [other for other in found if _stem(other).isdecimal() or _stem(name).isdecimal()]
            if len(found) > 1:
                raise UserError(f"The id {name!r} could mean {found[0]!r} or {found[1]!r}. Write it in full.")
            if found:
                matches[name] = found[0]
                break
    return matches


def regroup(captions: Mapping[str, list[str]], known: Iterable[str]) -> tuple[dict[str, list[str]], set[str]]:
    """The captions under the known ids, and the ids that match none."""
    matches = match_ids(captions, known)
    found: dict[str, list[str]] = {}
    for name, match in matches.items():
        found.setdefault(match, []).extend(captions[name])
    return found, captions.keys() - matches.keys()


def _stem(name: str) -> str:
    path = PureWindowsPath(name)  # splits at both kinds of slash
    return path.stem if path.suffix.lower() in VIDEO_SUFFIXES else path.name


def _number(name: str) -> str:
    digits = re.fullmatch(r"\D*0*(\d+?)", _stem(name))
    return digits[1] if digits else name
