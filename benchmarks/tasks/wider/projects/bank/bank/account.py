class Account:
    def __init__(self, owner):
        self.owner = owner
        self.movements = []

    def deposit(self, amount):
        self.movements.append(amount)

    def balance(self):
        return sum(self.movements)
