"""The students of a class."""


class Roster:
    def __init__(self):
        self.marks = {}

    def enrol(self, name):
        self.marks[name] = []

    def record(self, name, mark):
        self.marks[name].append(mark)

    def names(self):
        return list(self.marks)
