"""Which code a guided run shows for a reported fault, and which part it asks for."""

import re

import pytest

from tests.support.replies import text_sent

SHOP = {
    "bill.py": (
        "from words import items_label, money\n\n\n"
        "def bill(count, total):\n    return items_label(count) + money(total)\n"
    ),
    "words.py": (
        "def items_label(count):\n    return f'{count} items'\n\n\n"
        "def money(amount):\n    return f'{amount:.1f}'\n"
    ),
    "stock.py": (
        "class Stock:\n    def stocked(self, name):\n        self.held[name] = 1\n\n"
        "    def left(self, name):\n        return self.held[name]\n"
    ),
    "age-form.js": (
        "customElements.define(\n  'age-form',\n  class extends HTMLElement {\n"
        "    draw() {\n      this.innerHTML = '<input placeholder=\"Years of age\">';\n    }\n\n"
        "    send() {\n      console.log(this.firstChild.value);\n    }\n  },\n);\n"
    ),
    "index.html": "<body>\n  <h1>Welcome</h1>\n  <p>Hello</p>\n</body>\n",
    "sums.js": "export function mean(all) {\n  return all[0] / all.length;\n}\n",
    "view.js": (
        "import { mean } from './sums.js';\n\n"
        "export function view(all) {\n  return `Mean score: ${mean(all)}`;\n}\n"
    ),
}


@pytest.mark.parametrize(
    ("message", "files", "asked"),
    [
        ("The view has NaN for a mean score. Make it 0", ["sums.js"], "function mean(all)"),
        ("A name that was never stocked gives KeyError", ["stock.py"], "def left(self, name)"),
        ("The bill should have two decimals", ["words.py"], "def money(amount)"),
        ("Block an age of over 150 years", ["age-form.js"], "`send()`"),
        ("The headline must be Mean Streets", ["index.html"], "<h1>"),
        ("The bill gives KeyError for what is left", ["stock.py"], "Other cases must stay"),
        ('The bill says "1 items"; fix it', ["words.py", "bill.py"], "Which line"),
    ],
)
def test_the_cause_is_shown_and_not_only_where_it_was_seen(service, model, message, files, asked):
    model.parameters = 3_000_000_000
    model.responder = lambda request: ""
    service.project("shop", SHOP)
    service.run("shop", message, maxAttempts=1)

    prompt = text_sent(model.requests[0])
    assert re.findall(r"File: (\S+)", prompt) == files
    assert asked in prompt.partition("Request: ")[2]
