"""The bill at the end of a stay."""

from hotel.rates import room_charge
from hotel.wording import as_pounds, nights_label


def invoice(name, nights):
    lines = [f"Invoice for {name}", nights_label(nights), as_pounds(room_charge(nights))]
    return "\n".join(lines)
