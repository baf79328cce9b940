"""Reads the signature blobs of a .NET assembly (ECMA-335, II.23.2) as C#-like text."""

from collections.abc import Callable, Sequence

_PRIMITIVES = {
    0x01: "void",
    0x02: "bool",
    0x03: "char",
    0x04: "sbyte",
    0x05: "byte",
    0x06: "short",
    0x07: "ushort",
    0x08: "int",
    0x09: "uint",
    0x0A: "long",
    0x0B: "ulong",
    0x0C: "float",
    0x0D: "double",
    0x0E: "string",
    0x16: "TypedReference",
    0x18: "nint",
    0x19: "nuint",
    0x1C: "object",
}
_AROUND = {0x0F: "{}*", 0x10: "ref {}", 0x1D: "{}[]", 0x41: "{}", 0x45: "{}"}
_VALUE_TYPE, _CLASS, _TYPE_PARAMETER, _ARRAY, _GENERIC = 0x11, 0x12, 0x13, 0x14, 0x15
_FUNCTION_POINTER, _METHOD_PARAMETER = 0x1B, 0x1E
_MODIFIERS = (0x1F, 0x20)
_HAS_TYPE_PARAMETERS = 0x10


class SignatureReader:
    def __init__(
        self,
        blob: bytes,
        type_name: Callable[[int], str],
        type_parameters: Sequence[str] = (),
        method_parameters: Sequence[str] = (),
    ) -> None:
        """`type_name` resolves a TypeDefOrRef coded index."""
        self._bytes = list(reversed(blob))
        self._type_name = type_name
        self._parameters = {_TYPE_PARAMETER: type_parameters, _METHOD_PARAMETER: method_parameters}

    def field(self) -> str:
        self._bytes.pop()
        return self.type()

    def method(self) -> tuple[str, list[str]]:
        """The result's type and the parameters' types. A property has the same layout."""
        if self._bytes.pop() & _HAS_TYPE_PARAMETERS:
            self._number()
        count = self._number()
        return self.type(), [self.type() for _ in range(count)]

    def type(self) -> str:
        code = self._bytes.pop()
        if code in _AROUND:
            return _AROUND[code].format(self.type())
        if code in (_VALUE_TYPE, _CLASS):
            return self._type_name(self._number())
        if code in self._parameters:
            return self._parameters[code][self._number()]
        if code in _MODIFIERS:
            self._number()
            return self.type()
        if code == _GENERIC:
            generic = self.type()
            return f"{generic}<{', '.join([self.type() for _ in range(self._number())])}>"
        if code == _ARRAY:
            return self._array()
        if code == _FUNCTION_POINTER:
            result, parameters = self.method()
            return f"delegate*<{', '.join([*parameters, result])}>"
        return _PRIMITIVES[code]

    def _array(self) -> str:
        element, rank = self.type(), self._number()
        for _sizes_then_bounds in range(2):
            for _ in range(self._number()):
                self._number()
        return f"{element}[{',' * min(rank - 1, 31)}]"

    def _number(self) -> int:
        """A compressed integer: its top bits say whether it takes one, two or four bytes."""
        first = self._bytes.pop()
        if first < 0x80:
            return first
        rest = [self._bytes.pop() for _ in range(1 if first < 0xC0 else 3)]
        return int.from_bytes(bytes([first & 0x3F, *rest]))
