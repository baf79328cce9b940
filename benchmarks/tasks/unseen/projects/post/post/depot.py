class Depot:
    def __init__(self):
        self.parcels = {}

    def receive(self, code, kilos):
        self.parcels[code] = kilos

    def weight_of(self, code):
        return self.parcels[code]

    def load(self):
        return sum(self.parcels.values())
