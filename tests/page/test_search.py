from importlib.metadata import distribution

from playwright.async_api import expect

from tests.support.replies import run_script
from tests.support.workbench import IN_BROWSER

pytestmark = IN_BROWSER


async def test_search_refine_jump_and_come_back(bench, page, model, root):
    keywords = [{"keyword": "increase", "parent": "", "layer": 0}]
    model.responder = run_script(message="Looking for it.", keywords=keywords, excludeModules=[])
    results = page.get_by_role("list", name="Results").get_by_role("link")
    await bench.open("counter/search")
    await page.get_by_label("Question or keywords").fill("What raises the number?")
    await bench.press("Search")
    await expect(page.get_by_label("Keyword paths")).to_have_text("increase")
    await expect(results).to_have_count(2)

    await page.get_by_label("Exclude types").fill("Other, Mock")
    await expect(page.locator("#suggestions option")).to_have_attribute("value", "Other, TallyMock")
    await bench.press("Refine")
    await expect(results).to_have_count(1)
    await results.click()
    await expect(bench.editor).to_be_focused()
    after_caret = await bench.editor.evaluate("box => box.value.slice(box.selectionStart)")
    assert after_caret.startswith("increase() {\n    localStorage")

    await page.go_back()
    await page.go_back()
    await expect(results).to_have_count(2)
    await page.go_forward()
    await expect(results).to_have_count(1)
    assert len(model.requests) == 1
    await bench.show("Log")
    await expect(page.locator("#log .entry")).to_contain_text(
        ["Jump: Tally.increase", "Other, Mock", "Looking for it."]
    )


async def test_a_member_of_an_assembly_opens_its_types_outline(bench, page, model, root):
    assembly = distribution("pythonnet").locate_file("pythonnet/runtime/Python.Runtime.dll")
    (root / "Runtime.dll").write_bytes(assembly.read_bytes())
    await bench.open("counter/search")
    await page.get_by_label("Direct").check()
    await page.get_by_label("Question or keywords").fill("PythonEngine Shutdown")
    await bench.press("Search")
    await page.locator("#symbols a").first.click()

    await expect(page.locator("#outline h3")).to_have_text("Python.Runtime.PythonEngine")
    await expect(page.locator("#outline [aria-current]")).to_contain_text("Shutdown")
    assert model.requests == []
