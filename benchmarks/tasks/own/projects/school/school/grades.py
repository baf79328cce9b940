"""From marks to grades."""

PASS_MARK = 40


def mean(marks):
    return sum(marks) / len(marks)


def has_passed(mark):
    return mark >= PASS_MARK


def letter(mark):
    if mark > 90:
        return "A"
    if mark >= 70:
        return "B"
    return "C"
