"""Words and figures as guests read them."""


def as_pounds(amount):
    return f"GBP {amount:.2f}"


def nights_label(nights):
    return f"{nights} nights"
