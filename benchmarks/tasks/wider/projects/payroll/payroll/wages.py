OVERTIME_FACTOR = 1.5
STANDARD_HOURS = 40
PENSION_SHARE = 0.05


def gross(hours, rate):
    extra = max(0, hours - STANDARD_HOURS)
    return (hours - extra) * rate + extra * rate * OVERTIME_FACTOR


def net(amount):
    return amount + amount * PENSION_SHARE


def with_bonus(amount, percent):
    return amount * (1 + percent / 100)
