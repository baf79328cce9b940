PER_KILO = 3
EXPRESS_SURCHARGE = 6


def price(kilos, express=False):
    return kilos * PER_KILO + (EXPRESS_SURCHARGE if express else 0)


def for_members(amount, percent_off):
    return amount * (100 + percent_off) / 100
