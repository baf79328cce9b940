"""What is stuck on a parcel."""

from post.postage import price
from post.writing import in_pounds, postcode


def label(name, code, kilos):
    return f"{name}\n{postcode(code)}\n{in_pounds(price(kilos))}"
