APP = {
    "index.html": '<!doctype html><old-card></old-card><script type=module src="app.js"></script>',
    "app.js": "import './parts/old-card.js';\n",
    "parts/old-card.js": "customElements.define('old-card', class extends HTMLElement {});\n",
}
CARD = {"parts/new-card.js": APP["parts/old-card.js"].replace("old", "new")}
USED = {"index.html": APP["index.html"] + "\n<new-card></new-card>"}


def test_a_component_that_nothing_loads_or_uses_is_noticed(faults):
    assert faults(APP, CARD) == [
        "parts/new-card.js:1 unloaded_file? app.js",
        "parts/new-card.js:1 unused_element? index.html",
    ]


def test_a_joined_up_component_passes(faults):
    loaded = {"app.js": APP["app.js"] + "import './parts/new-card.js';\n"}
    assert faults(APP, CARD | USED | loaded) == []


def test_a_first_stylesheet_belongs_in_the_page(faults):
    assert faults(APP, {"dark.css": "a {}"}) == ["dark.css:1 unloaded_file? index.html"]


def test_a_file_that_was_already_asked_for_is_loaded(faults):
    assert faults(APP | {"app.js": "import './late.js';"}, {"late.js": ""}) == []


def test_tests_tools_and_projects_without_a_page_are_left_alone(faults):
    assert faults(APP, {"a.test.js": "", "size.js": "import 'node:fs';"}) == []
    assert faults({}, {"lib.js": "export const a = 1;"}) == []


def test_a_scripts_folder_holds_tools_unless_they_use_the_page(faults):
    added = {"scripts/build.js": "export {};", "scripts/menu.js": "document.title = 'a';"}
    assert faults(APP, added) == ["scripts/menu.js:1 unloaded_file? index.html"]


def test_a_tag_that_nothing_defines_is_noticed(faults):
    assert faults(APP, USED) == ["index.html:2 undefined_element?"]
