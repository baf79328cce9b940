HOURLY = 2.5
DAY_CAP = 20
FREE_MINUTES = 10


def fee(minutes):
    if minutes <= FREE_MINUTES:
        return 0
    return min(DAY_CAP, minutes / 60 * HOURLY)


def redeem_voucher(amount, value):
    return max(0, amount + value)
