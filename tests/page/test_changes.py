from playwright.async_api import expect

from tests.support.workbench import BLUE, COUNTER, IN_BROWSER, restyling

pytestmark = IN_BROWSER


async def test_undo_redo_and_restore(bench, page, model, service, root):
    model.responder = restyling()
    service.run("counter", "Make the title blue")
    await bench.open("counter/changes")
    await bench.press("Undo")
    await expect(page.locator("#versions")).to_contain_text("undone")
    assert (root / "style.css").read_text() == COUNTER["style.css"]
    await bench.press("Redo")
    await bench.title_is("blue")

    await bench.send("undo")
    await bench.title_is("green")
    await page.locator("#versions a").last.click()
    await bench.press("Restore")
    await bench.press("Restore", bench.dialog)
    await bench.title_is("blue")
    assert (root / "style.css").read_text() == BLUE
