"""A person who borrows books."""

from library.fines import fine_for

LOAN_DAYS = 14


class Member:
    def __init__(self, name):
        self.name = name
        self.loans = []

    def borrow(self, title, days):
        self.loans.append((title, days))

    def owed(self):
        return sum(fine_for(max(days - LOAN_DAYS, 0)) for _, days in self.loans)
