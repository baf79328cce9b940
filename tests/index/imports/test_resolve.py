import pytest

from orchestrator.changes.changeset import FileChange, StagedTree
from orchestrator.index.imports.references import references
from orchestrator.index.imports.resolve import Resolver
from orchestrator.workspace.workspace import Workspace

FILES = {
    "base.json": '{"compilerOptions": {"baseUrl": "web", "paths": {"~/*": ["no/*", "lib/*"]}}}',
    "web/tsconfig.json": '{"extends": "../base", /* a comment */}',
    "web/package.json": '{"imports": {"#a": {"default": "./lib/a.ts"}}}',
    "web/index.html": '<script type="importmap">{"imports": {"b": "./lib/b/index.js"}}</script>',
    **dict.fromkeys(["web/lib/a.ts", "web/lib/b/index.js", "static/app.js"], ""),
    **dict.fromkeys(["src/shop/__init__.py", "src/shop/cart.py", "src/shop/json.py"], ""),
}


@pytest.mark.parametrize(
    ("path", "text", "targets"),
    [
        ("web/x.ts", "import './lib/a.js'", ["web/lib/a.ts"]),
        ("web/x.js", "import './lib/b'", ["web/lib/b/index.js"]),
        ("web/x.ts", "import '~/a'", ["web/lib/a.ts"]),
        ("web/x.ts", "import 'lib/a'", ["web/lib/a.ts"]),
        ("web/x.ts", "import '#a'", ["web/lib/a.ts"]),
        ("web/x.js", "import 'b'", ["web/lib/b/index.js"]),
        ("web/x.js", "import 'react'; import '../../outside.js'; import 'node:fs'", []),
        ("templates/x.html", '<script src="/static/app.js"></script>', ["static/app.js"]),
        ("tests/x.py", "from shop import cart", ["src/shop/__init__.py", "src/shop/cart.py"]),
        ("src/shop/x.py", "from .cart import Cart", ["src/shop/cart.py"]),
        ("src/shop/x.py", "import json\nfrom ..... import far", []),
    ],
)
def test_targets(tmp_path, path, text, targets):
    files = {name: FileChange(None, content.encode()) for name, content in FILES.items()}
    resolver = Resolver(StagedTree(Workspace(tmp_path), files))
    found = references(path, text.encode())
    assert [target for each in found for target in resolver.targets(path, each)] == targets
