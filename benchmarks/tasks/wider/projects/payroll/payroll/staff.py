from dataclasses import dataclass, field

from payroll.timesheet import Timesheet


@dataclass
class Employee:
    first: str
    last: str
    rate: float
    sheet: Timesheet = field(default_factory=Timesheet)


class Team:
    def __init__(self):
        self.members = []

    def hire(self, employee):
        self.members.append(employee)

    def find(self, last):
        return [each for each in self.members if each.last == last][0]
