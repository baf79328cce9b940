from bank.account import Account


class Branch:
    def __init__(self):
        self._accounts = {}

    def open(self, owner):
        self._accounts[owner] = Account(owner)
        return self._accounts[owner]

    def balance_of(self, owner):
        return self._accounts[owner].balance()
