def to_euros(amount):
    return f"{amount:.2f} EUR"


def tidy_plate(plate):
    return plate.strip()
