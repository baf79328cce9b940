class Timesheet:
    def __init__(self):
        self._hours = {}

    def log(self, day, hours):
        self._hours[day] = self._hours.get(day, 0) + hours

    def hours_on(self, day):
        return self._hours[day]

    def total(self):
        return sum(self._hours.values())

    def daily_mean(self):
        return self.total() / len(self._hours)
