from playwright.async_api import expect

from tests.support.workbench import IN_BROWSER

pytestmark = IN_BROWSER


async def test_saving_changes_only_what_was_typed(bench, page, root):
    cases = {
        "windows.txt": (b"\xef\xbb\xbfa\r\nb\r\n", b"\xef\xbb\xbfnew\r\na\r\nb\r\n"),
        "mixed.txt": (b"a\nb\r\nc\r\nd", b"new\r\na\nb\r\nc\r\nd"),
        "caf\u00e9 #1.txt": ("\u00e9\n".encode(), "new\n\u00e9\n".encode()),
    }
    for name, (before, _) in cases.items():
        (root / name).write_bytes(before)
    await bench.open("counter/files")
    for name, (_, after) in cases.items():
        await page.get_by_role("treeitem", name=name).click()
        await expect(page.locator("#file-title")).to_have_text(name)
        await bench.editor.press_sequentially("new\n")
        await bench.editor.press("ControlOrMeta+s")
        await expect(page.locator("#toasts")).to_have_text(f"Saved {name}")
        assert (root / name).read_bytes() == after


async def test_what_is_not_utf8_text_is_not_opened_for_editing(bench, page, root):
    for name, content in {"latin.txt": b"caf\xe9", "blob.bin": b"a\0b"}.items():
        (root / name).write_bytes(content)
        await bench.open(f"counter/files?path={name}")
        await expect(page.locator("#file-title")).to_have_text(name)
        await expect(page.get_by_text("Not editable here")).to_be_visible()
        await expect(bench.editor).to_be_hidden()


async def test_unsaved_text_is_kept_and_a_changed_file_warns(bench, page, root):
    await bench.open("counter/files?path=style.css")
    await expect(page.locator("#editor-lines .hljs-attribute")).to_have_text("color")
    await bench.editor.fill("/* mine */")
    await page.get_by_role("treeitem", name="app.js").click()
    await expect(page.locator("#file-title")).to_have_text("src/app.js")
    (root / "style.css").write_text("/* theirs */")
    await page.get_by_role("treeitem", name="style.css").click()
    await expect(bench.editor).to_have_value("/* mine */")

    await bench.press("Save")
    await expect(bench.dialog).to_contain_text("changed on disk")
    assert (root / "style.css").read_text() == "/* theirs */"
    await bench.press("Save anyway")
    await expect(bench.dialog).to_be_hidden()
    assert (root / "style.css").read_text() == "/* mine */"


async def test_make_indent_and_delete_a_file(bench, page, root):
    await bench.open("counter/files")
    await bench.press("New file")
    await page.get_by_label("Path", exact=True).fill("docs/notes.md")
    await bench.press("Create")
    await expect(bench.editor).to_be_focused()
    await page.keyboard.type("a\nb")
    for keys, text in (("Tab", "  a\n  b"), ("Shift+Tab", "a\nb")):
        await page.keyboard.press("ControlOrMeta+a")
        await page.keyboard.press(keys)
        await expect(bench.editor).to_have_value(text)

    await bench.press("Delete file")
    await bench.press("Delete", bench.dialog)
    await expect(page.get_by_role("treeitem", name="notes.md")).to_have_count(0)
    assert not (root / "docs/notes.md").exists()
