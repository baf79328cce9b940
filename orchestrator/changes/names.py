"""File paths as models write them, and what a path's ending says about the file."""

import re

_LANGUAGES = (
    "py python python3 pyi",
    "js javascript mjs cjs jsx node ts typescript tsx mts cts",
    "html htm xml svg vue svelte",
    "css scss sass less",
    "json jsonc json5",
    "yml yaml",
    "toml",
    "sql",
    "go golang",
    "rs rust",
    "rb ruby",
    "java",
    "php",
    "cs csharp",
    "c h cpp hpp cc c++",
)
_SHELL = frozenset({"sh", "bash", "zsh", "shell", "console", "terminal", "powershell", "cmd"})
_DOCUMENTS = frozenset({"md", "markdown", "mdx", "mdc", "rst", "txt", "text", "adoc", "readme"})
_CODE = {name: group for group in _LANGUAGES for name in group.split()}

_WRAPPED = re.compile(r"""(\*{1,3}|`+|["']|__(?=.*\..*__$))(.+)\1|[“<](.+)[”>]|\[(.+)\]\(.*\)""")
_WITH_EXTENSION = re.compile(r"[^\s`*\"<>|=,;]*\.[A-Za-z][\w-]*")
_NO_PATH = re.compile(
    r"https?:/|www\.|(Node|Next|Nuxt|Vue|React|Express|Three|D3)\.js$|e\.g$|i\.e$"
)
_WELL_KNOWN = re.compile(
    r"(\S*/)?((Make|Docker|Container|Proc|Gem|Rake|Just|Caddy|Jenkins)file|LICENSE|README|VERSION)"
)


def clean_path(text: str) -> str:
    """Without decoration, with forward slashes. What leads outside is left for the path check."""
    text = text.strip().rstrip(":").rstrip()
    while wrapped := _WRAPPED.fullmatch(text):
        text = (wrapped[2] or wrapped[3] or wrapped[4]).strip().rstrip(":")
    if re.search(r"/|\\_\\_", text) or not re.search(r"\\([^_]|__)", text):
        text = re.sub(r"\\(?=_|\[|\])", "", text)  # Markdown's escapes, not Windows' separators
    text = re.sub(r":\d+(-\d+)?$", "", text).replace("\\", "/")
    return re.sub(r"^(\./)+", "", re.sub(r"/(\.?/)+", "/", text))


def looks_like_path(text: str, *, spaces: bool = False) -> bool:
    text = text.replace(" ", "_") if spaces else text
    shaped = _WITH_EXTENSION.fullmatch(text) or _WELL_KNOWN.fullmatch(text)
    return bool(shaped) and not _NO_PATH.match(text)


def _extension(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def is_code(path: str) -> bool:
    return _extension(path) in _CODE


def is_document(path_or_language: str) -> bool:
    return _extension(path_or_language) in _DOCUMENTS


def is_shell(language: str) -> bool:
    return language in _SHELL


def language_fits(language: str, path: str) -> bool:
    """Whether a fence's language is the one that the file's name suggests."""
    extension = _extension(path)
    if extension in _CODE:
        return _CODE.get(language) == _CODE[extension]
    return language == extension or any({language, extension} <= s for s in (_SHELL, _DOCUMENTS))


def language_clashes(language: str, path: str) -> bool:
    """Whether the fence plainly holds something else, such as a command to run."""
    if language_fits(language, path):
        return False
    if is_code(path):
        return language in _CODE or language in _SHELL or language == "output"
    # Not `os.path` above Python or `requirements.txt` above a command, but `.env` above anything.
    is_program = language in _SHELL or _CODE.get(language) in _LANGUAGES[:2]
    return is_program and "." in path.rpartition("/")[2] and not re.search(r"(^|/)\.", path)
