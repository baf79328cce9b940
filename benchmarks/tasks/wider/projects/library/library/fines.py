"""What a late return costs."""

DAILY_FINE = 0.25
MAX_FINE = 10


def fine_for(days_late):
    return min(days_late * DAILY_FINE, MAX_FINE)


def with_rebate(amount, percent):
    return amount + amount * percent / 100


def show_amount(amount):
    return f"${amount:.2f}"
