"""How names are written."""


def tidy(name):
    return name.strip().title()


def initials(name):
    return "".join(part[0] for part in name.split())
