"""Sums in a message. They are parsed and walked, never run as code."""

import ast
import operator
import re
from collections.abc import Callable
from decimal import Decimal, DecimalException, localcontext

_LONGEST = 200
_ASKING = re.compile(r"(?:what(?:'?s| is)|how much is|calculate|compute)\s+", re.I)
_SPELLED = {
    r"plus": "+",
    r"minus|\u2212": "-",
    r"times|multiplied by|[x\u00d7]": "*",
    r"divided by|over|\u00f7": "/",
    r"(?:%|percent) of": "/100*",
    r"mod(?:ulo)?": "%",
    r"to the power of|\^": "**",
    r"(?<=\d),(?=\d{3}\b)|=$": "",
}
_OPERATIONS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: lambda a, b: (a % b + b) % b,  # Decimal keeps the sign of a; sums do not.
    ast.Pow: operator.pow,
}


def calculate(message: str) -> str | None:
    """The answer in words, or None if the message is not a sum."""
    if len(message) > _LONGEST:
        return None
    asked = expression = _ASKING.sub("", message, count=1).strip()
    for words, symbol in _SPELLED.items():
        expression = re.sub(words, symbol, expression, flags=re.I)
    if not re.fullmatch(r"[-+*/%(). 0-9]+", expression):
        return None
    try:
        tree = ast.parse(expression.strip(), mode="eval").body
        if not any(isinstance(node, ast.BinOp) for node in ast.walk(tree)):
            return None
        with localcontext(prec=30, Emax=999, Emin=-999):
            value = _value_of(tree).normalize()
    except (SyntaxError, ValueError):
        return None
    except ZeroDivisionError:
        return "That divides by zero, so it has no value."
    except DecimalException:
        return "That has no value that I can work out."
    if not value.is_finite():
        return "That divides by zero, so it has no value."
    is_whole = value == value.to_integral_value() and value.adjusted() < 30
    return f"{asked.rstrip('= ')} = {int(value) if is_whole else format(value, '.12g')}"


def _value_of(node: ast.expr) -> Decimal:
    match node:
        case ast.Constant(int() | float() as number):
            return Decimal(str(number))
        case ast.UnaryOp(ast.USub(), operand):
            return -_value_of(operand)
        case ast.UnaryOp(ast.UAdd(), operand):
            return _value_of(operand)
        case ast.BinOp(left, op, right) if type(op) in _OPERATIONS:
            return _OPERATIONS[type(op)](_value_of(left), _value_of(right))
    raise ValueError("not arithmetic")
