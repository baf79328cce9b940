class Queue:
    def __init__(self):
        self.waiting = []

    def join(self, plate):
        self.waiting.append(plate)

    def admit(self):
        return self.waiting.pop()

    def length(self):
        return len(self.waiting)
