"""What the machine prints."""

from garage.style import tidy_plate, to_euros
from garage.tariff import fee


def ticket(plate, minutes):
    lines = ["CITY PARKING", tidy_plate(plate), to_euros(fee(minutes))]
    return "\n".join(lines)
