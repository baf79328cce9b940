"""A request as the separate things that it asks for."""

import re

_NEXT_DEMAND = re.compile(
    r"(?:,? and|,? then|;|\n\s*[-*\d.]+)\s+(?=(?:also )?(?:add|make|change|show|use|call|update"
    r"|remove|set|put|display|give|let|have|fix)\b)|\. also\b,?\s*",
    re.I,
)
_SECOND_CLAUSE = re.compile(r"([^,]*), and (?!(?:it|that|the|so)\b)(.+)", re.I | re.S)
_EACH = re.compile(r"\b(?:both|each of|all of)\b", re.I)


def demands_in(message: str) -> list[str]:
    demands = [demand for demand in _NEXT_DEMAND.split(message) if demand.strip()]
    clauses = _SECOND_CLAUSE.fullmatch(message)
    return list(clauses.groups()) if clauses and len(demands) == 1 else demands


def has_several_demands(message: str) -> bool:
    return len(demands_in(message)) > 1


def applies_to_each(message: str) -> bool:
    return bool(_EACH.search(message))
