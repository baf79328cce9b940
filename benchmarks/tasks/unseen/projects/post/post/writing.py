def in_pounds(amount):
    return f"GBP {amount:.2f}"


def postcode(text):
    return text.strip().upper()
