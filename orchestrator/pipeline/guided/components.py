"""A new custom element, in a project that has others: its name, file, opening and place."""

import posixpath
import re
from dataclasses import dataclass

from orchestrator.index.indexed_file import IndexedFile
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.steps import WriteFile
from orchestrator.pipeline.work import Work


@dataclass(frozen=True, slots=True)
class NewElement:
    step: WriteFile
    sibling: str
    """The smallest file that defines an element already."""


def new_element(work: Work) -> NewElement | None:
    """None unless the request names a new component, and the project's are custom elements."""
    words = re.findall(
        r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", cues.name_of_new("component", work.message)
    )
    siblings = [file for file in work.index.files().values() if _defines_plain_element(file)]
    if not words or not siblings or not words[0][0].isalpha():
        return None
    sibling = min(siblings, key=lambda file: file.size).path
    folder, sibling_name = posixpath.split(sibling)
    class_name, dashed = "".join(word.capitalize() for word in words), "-".join(words).lower()
    name = (class_name if sibling_name[0].isupper() else dashed) + posixpath.splitext(sibling)[1]
    path = posixpath.join(folder, name)
    if work.context.tree.is_file(path):
        return None
    tag = dashed if len(words) > 1 else f"app-{dashed}"
    # With this opening the model cannot invent imports. Those that it needs are added after.
    opening = f"class {class_name} extends HTMLElement {{\n  connectedCallback"
    closing = f'customElements.define("{tag}", {class_name});'
    return NewElement(WriteFile(path, "", opening, closing), sibling)


def _defines_plain_element(file: IndexedFile) -> bool:
    return any(symbol.signature.endswith("extends HTMLElement") for symbol in file.symbols)
