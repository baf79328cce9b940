"""End-of-term reports."""

from school.grades import letter, mean
from school.names import tidy


def report_line(roster, name):
    return f"{tidy(name)}: {letter(mean(roster.marks[name]))}"


def report(roster):
    return "\n".join(report_line(roster, name) for name in roster.names())
