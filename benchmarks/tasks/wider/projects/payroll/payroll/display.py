def cash(amount):
    return f"${amount:.1f}"


def full_name(employee):
    return employee.first + employee.last
