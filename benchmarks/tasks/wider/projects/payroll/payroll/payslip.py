from payroll import display
from payroll.wages import gross


def payslip(employee):
    hours = employee.sheet.total()
    pay = gross(hours, employee.rate)
    return f"{display.full_name(employee)}\n{hours} hours\nPay: {display.cash(pay)}"
