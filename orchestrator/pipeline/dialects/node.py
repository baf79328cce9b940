"""A check in JavaScript, of what one module exports."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from orchestrator.changes.changeset import ChangeSet
from orchestrator.checks.gate import Gate
from orchestrator.index.grammars import parse
from orchestrator.index.imports.jsonc import read_object
from orchestrator.index.project_index import ProjectIndex
from orchestrator.index.roles import Role, role_of
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.literals import asserts_from
from orchestrator.runtime.examples import NODE_COMMAND, ExampleRun, run_example
from orchestrator.runtime.session import Session

_RESULT = re.compile(r"(?:const|let|var) result =\s*(.+?);?", re.S)
_LOADING = re.compile(r"^const (?:assert|lib) = .*|^assert\.notDeepStrictEqual\(lib.*", re.M)
_WHOLE_EXPORT = re.compile(
    r"^(?:module\.exports *=|export (default)) *(?![ {])(?:async )?(?:function\b *)?(\w*)", re.M
)


class Node:
    fence = "```js\n"
    prelude = 'const assert = require("node:assert");'

    def covers(self, path: str) -> bool:
        return path.endswith((".js", ".mjs", ".cjs")) and role_of(path) is not Role.TEST

    def opening(self, path: str) -> str:
        return f"{self.fence}{_load(path)}\n\n"

    def call_of(self, name: str, *, is_class: bool = False) -> str:
        return f"{'new ' * is_class}lib.{name.rpartition('.')[2]}"

    def aliases(self, path: str, draft: Draft, text: str) -> Mapping[str, str]:
        """It goes by its function's name, its file's or its package's."""
        if not (export := _WHOLE_EXPORT.search(draft.text(path))):
            return {}
        package = str(read_object(draft.tree.read("package.json")).get("name", ""))
        names = export[2], PurePosixPath(path).stem, package.rpartition("/")[2]
        plain = {re.sub(r"\W", "", name).lower() for name in names}
        words = (word for word in re.findall(r"\w+", text) if word.lower() in plain)
        return dict.fromkeys(words, "lib.default" if export[1] else "lib")

    def probing(self, value: str) -> str:
        return f"assert.strictEqual({value}, Symbol());"

    def assignment(self, value: str, name: str = "result") -> str:
        return f"const {name} = {value}"

    def expecting(self, value: str) -> str:
        return f"assert.deepEqual(result, {value});"

    def holding(self, text: str, *, is_wanted: bool = True) -> str:
        pattern = re.sub(r"[\\/^$.*+?()[\]{}|]", r"\\\g<0>", text).replace("\n", "\\n")
        return f"assert.{'match' if is_wanted else 'doesNotMatch'}(String(result), /{pattern}/);"

    def watching(self, key: int, names: Sequence[str], test: str) -> str:
        readers = (f"{json.dumps(name)}: () => {name}" for name in names)
        return f"_watch({key}, {{{', '.join(readers)}}}, ({test}))"

    def proves(self, source: str, request: str) -> bool:
        example = _LOADING.sub("", source)
        is_exact = re.search(r"^assert\.(?:deepEqual|throws)", example, re.M)
        return bool(is_exact) and asserts_from(self.statements_in(example), request)

    def raising(self, call: str, error: str) -> str:
        wanted = f", {{ name: {json.dumps(error)} }}" if error else ""
        return f"assert.throws(() => {call}{wanted});"

    def run(
        self, statements: Sequence[str], changes: ChangeSet, gate: Gate, session: Session
    ) -> ExampleRun:
        return run_example(session, NODE_COMMAND, statements, changes)

    def statements_in(self, code: str) -> list[str]:
        syntax = parse("check.js", code.encode())
        nodes = syntax.root_node.named_children if syntax else []
        whole = takewhile(lambda node: not node.has_error, nodes)
        return [node.text.decode() for node in whole if node.text and node.type != "comment"]

    def example_in(self, code: str) -> list[str]:
        for at, statement in enumerate(statements := self.statements_in(code)):
            if result := _RESULT.fullmatch(statement):
                return [*statements[:at], result[1]]
        return []

    def imports(
        self, statements: Sequence[str], near: Sequence[str], draft: Draft, index: ProjectIndex
    ) -> list[str]:
        """The last one fails for a script that exports nothing, which only a page can use."""
        return [self.prelude, _load(near[0]), "assert.notDeepStrictEqual(lib, {});"]


def _load(path: str) -> str:
    return f"const lib = require({json.dumps(f'./{path}')});"
