class Lot:
    def __init__(self, size):
        self.size = size
        self.cars = {}

    def park(self, plate, bay):
        self.cars[plate] = bay

    def locate(self, plate):
        return self.cars[plate]

    def free(self):
        return self.size - len(self.cars)
