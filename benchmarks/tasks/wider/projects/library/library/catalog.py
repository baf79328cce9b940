"""The books on the shelves."""


class Catalog:
    def __init__(self):
        self.copies = {}

    def add(self, title, count=1):
        self.copies[title] = self.copies.get(title, 0) + count

    def count(self, title):
        return self.copies[title]

    def lend(self, title):
        self.copies[title] -= 1

    def titles(self):
        return list(self.copies)
