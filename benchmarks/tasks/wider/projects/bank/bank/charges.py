INTEREST_RATE = 0.02
TRANSFER_FEE = 1.5


def with_interest(balance):
    return round(balance * (1 + INTEREST_RATE), 2)


def after_fee(amount):
    return amount + TRANSFER_FEE


def overdraft_cost(days):
    return days * 4
