"""The types and members of a compiled .NET assembly. Needs the `dotnet` extra."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import dnfile
import pefile

from orchestrator.index.signatures import SignatureReader
from orchestrator.index.symbols import Symbol

logger = logging.getLogger(__name__)

_CLR_DIRECTORY = pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR"]
_KINDS_BY_BASE = {"Enum": "enum", "ValueType": "struct", "MulticastDelegate": "delegate"}
_ACCESSORS = ("get_", "set_", "add_", "remove_", "raise_")


def assembly_symbols(path: str, data: bytes) -> list[Symbol]:
    """Empty for a native library or a damaged one."""
    try:
        image: Any = dnfile.dnPE(data=data, fast_load=True)  # type: ignore[no-untyped-call]
        image.parse_data_directories([_CLR_DIRECTORY])
        return list(_Assembly(path, image.net.mdtables).symbols()) if image.net else []
    except Exception as error:  # dnfile lets errors of any type out when metadata is damaged.
        logger.warning("%s is not a readable .NET assembly: %r", path, error)
        return []


def _name(row: Any) -> str:
    """A generic type's name ends in a backtick and a count."""
    return str(row.TypeName).partition("`")[0]


def _rows(indexes: Any) -> list[Any]:
    return [index.row for index in indexes or ()]


class _Assembly:
    """dnfile's rows are unhashable, so the maps here are keyed by `id(row)`."""

    def __init__(self, path: str, tables: Any) -> None:
        self._path = path
        self._tables = tables
        self._outer = {
            id(r.NestedClass.row): r.EnclosingClass.row for r in tables.NestedClass or ()
        }
        self._properties = {id(r.Parent.row): r.PropertyList for r in tables.PropertyMap or ()}
        self._events = {id(r.Parent.row): r.EventList for r in tables.EventMap or ()}
        self._generics: dict[int, list[str]] = defaultdict(list)
        for row in tables.GenericParam or ():
            self._generics[id(row.Owner.row)].append(str(row.Name))

    def symbols(self) -> Iterator[Symbol]:
        for row in self._tables.TypeDef or ():
            full_name = self._full_name(row)
            # Names with angle brackets are the compiler's own.
            if "<" in full_name:
                continue
            outer = self._outer.get(id(row))
            kind = self._kind(row)
            signature = f"{kind} {_name(row)}{self._type_parameters(row)}"
            parent = self._full_name(outer) if outer else None
            yield Symbol(kind, _name(row), full_name, self._path, signature, 0, 0, 0, parent)
            for member, name, signature in self._members(row) if kind != "delegate" else ():
                if not name.startswith("<") and name != "value__":
                    qualified = f"{full_name}.{name}"
                    yield Symbol(member, name, qualified, self._path, signature, 0, 0, 0, full_name)

    def _full_name(self, row: Any) -> str:
        outer = self._outer.get(id(row))
        prefix = self._full_name(outer) if outer else str(row.TypeNamespace)
        return f"{prefix}.{_name(row)}" if prefix else _name(row)

    def _kind(self, row: Any) -> str:
        if row.Flags.tdInterface:
            return "interface"
        base = row.Extends.row if row.Extends.row_index else None
        return _KINDS_BY_BASE.get(str(getattr(base, "TypeName", "")), "class")

    def _members(self, owner: Any) -> Iterator[tuple[str, str, str]]:
        """The kind, name and signature of each."""
        events = _rows(self._events.get(id(owner)))
        for row in events:
            handler = self._type(row.EventType.row, owner)
            yield "event", str(row.Name), f"event {handler} {row.Name}"
        behind_events = {str(row.Name) for row in events}
        for row in _rows(owner.FieldList):
            if str(row.Name) not in behind_events:
                field_type = self._reader(row.Signature, owner).field()
                static = "static " if row.Flags.fdStatic else ""
                yield "field", str(row.Name), f"{static}{field_type} {row.Name}"
        for row in _rows(self._properties.get(id(owner))):
            result, indexes = self._reader(row.Type, owner).method()
            index = f"[{', '.join(indexes)}]" if indexes else ""
            yield "property", str(row.Name), f"{result} {row.Name}{index}"
        for row in _rows(owner.MethodList):
            if not (row.Flags.mdSpecialName and str(row.Name).startswith(_ACCESSORS)):
                yield self._method(row, owner)

    def _method(self, row: Any, owner: Any) -> tuple[str, str, str]:
        result, types = self._reader(row.Signature, owner, row).method()
        declared = {parameter.Sequence: parameter for parameter in _rows(row.ParamList)}
        parameters = []
        for position, type_name in enumerate(types, 1):
            parameter = declared.get(position)
            if parameter and parameter.Flags.pdOut:
                type_name = type_name.replace("ref ", "out ", 1)
            parameters.append(f"{type_name} {parameter.Name}" if parameter else type_name)
        static, listed = "static " if row.Flags.mdStatic else "", ", ".join(parameters)
        if str(row.Name) in (".ctor", ".cctor"):
            return "constructor", _name(owner), f"{static}{_name(owner)}({listed})"
        head = f"{static}{result} {row.Name}{self._type_parameters(row)}"
        return "method", str(row.Name), f"{head}({listed})"

    def _type_parameters(self, row: Any) -> str:
        names = self._generics.get(id(row))
        return f"<{', '.join(names)}>" if names else ""

    def _type(self, row: Any, owner: Any) -> str:
        return _name(row) if hasattr(row, "TypeName") else self._reader(row.Signature, owner).type()

    def _reader(self, blob: Any, owner: Any, method: Any = None) -> SignatureReader:
        def type_name(coded: int) -> str:
            table = (self._tables.TypeDef, self._tables.TypeRef, self._tables.TypeSpec)[coded & 3]
            return self._type(table.get_with_row_index(coded >> 2), owner)

        generics = self._generics
        return SignatureReader(blob.value, type_name, generics[id(owner)], generics[id(method)])
