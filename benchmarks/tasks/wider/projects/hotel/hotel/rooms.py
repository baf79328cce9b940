"""Who is in which room."""


class Register:
    def __init__(self):
        self.guests = {}

    def check_in(self, room, name):
        self.guests[room] = name

    def guest_in(self, room):
        return self.guests[room]

    def occupied(self):
        return list(self.guests)
