"""What a stay costs."""

NIGHTLY_RATE = 80
BREAKFAST = 12


def room_charge(nights):
    return nights * NIGHTLY_RATE


def breakfast_charge(nights, guests):
    return nights * BREAKFAST


def after_deposit(amount, deposit):
    return amount + deposit
