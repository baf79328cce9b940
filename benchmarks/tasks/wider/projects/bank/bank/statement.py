"""Monthly statements."""

from bank.output import print_sum


def statement(account):
    lines = [print_sum(movement) for movement in account.movements]
    return "\n".join([account.owner, *lines, f"Balance {print_sum(account.balance())}"])
