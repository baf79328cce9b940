"""Whether a file that is not in the project is really missing, or arrives some other way."""

import re
import sys
from functools import cached_property
from posixpath import dirname, relpath, splitext

from orchestrator.checks.side import Side
from orchestrator.index.imports.lookup import folders_up, join

_GENERATED = re.compile(
    r"(^|/)(dist|build|out|node_modules|bower_components|_*generated_*|\.[\w-]+|\+types)/"
    r"|[/._-](bundle|gen|generated)\.\w+$|(^|/)(bundle\.|\$types|_version\.py|socket\.io/)"
    r"|_pb2(_grpc)?\.py$"
)
_MANIFEST = re.compile(
    r"(^|/)(requirements[^/]*(/[^/]+)?\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml)$"
)
_COMPILED_SOURCES = (".c", ".cpp", ".rs", ".f90", ".py.in")
# No widely used package has one of these names, and very many projects have such a module.
_CONVENTIONAL = re.compile(
    r"app|src|lib|core|common|utils?|helpers?|config|settings|constants|models|views|routes"
    r"|services|database|db|storage|main|\w+_(utils?|helpers?|service|manager)"
)


class Absences:
    def __init__(self, side: Side) -> None:
        self._side = side

    def is_generated(self, path: str) -> bool:
        compiled = self._side.files.first(splitext(path)[0] + end for end in _COMPILED_SOURCES)
        return bool(_GENERATED.search(path) or compiled) or self._is_ignored(path)

    def is_known_package(self, name: str) -> bool:
        """Whether a top-level Python name is the standard library's, or a declared dependency."""
        return name in sys.stdlib_module_names or name.lower() in self._declared

    def looks_local(self, name: str) -> bool:
        """Whether a top-level Python name that leads nowhere must mean a module of the project."""
        forms = (f"/{name}.py", f"/{name}/__init__.py")
        return bool(_CONVENTIONAL.fullmatch(name)) and not any(
            f"/{path}".endswith(forms) for path in self._side.paths
        )

    @cached_property
    def _declared(self) -> set[str]:
        manifests = filter(_MANIFEST.search, self._side.paths)
        text = " ".join(self._side.text(path) for path in manifests).lower()
        names = re.findall(r"[\w-]+", text)
        forms = ((n.replace("-", "_"), *n.split("-"), n.removeprefix("py")) for n in names)
        return {form for group in forms for form in group}

    def _is_ignored(self, path: str) -> bool:
        for folder in folders_up(dirname(path)):
            if rules := self._side.text(join(folder, ".gitignore")):
                from pathspec import GitIgnoreSpec

                try:
                    spec = GitIgnoreSpec.from_lines(rules.splitlines())
                except ValueError:
                    continue
                if spec.match_file(relpath(f"/{path}", f"/{folder}")):
                    return True
        return False
