def print_sum(amount):
    return f"{amount:,.2f}"


def initials(name):
    return "".join(word[0] for word in name.split())
