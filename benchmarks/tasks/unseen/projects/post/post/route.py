class Route:
    def __init__(self):
        self.stops = []

    def add_stop(self, street):
        self.stops.append(street)

    def describe(self):
        return " > ".join(self.stops)
