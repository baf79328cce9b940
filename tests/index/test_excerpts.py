import pytest

from orchestrator.index.excerpts import outline
from tests.support.indexed import index_of

REFUND = "def refund_order(order):\n" + "    order.step()\n" * 40 + "    return order\n"
FILLER = "".join(f"def task_{n}(x):\n    return x + {n}\n\n" for n in range(200))
SOURCE = "import os\n\n" + FILLER + REFUND + FILLER


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    files = {
        "big.py": SOURCE,
        "notes.txt": "filler\n" * 500 + "the refund policy\n" + "filler\n" * 500,
        "cart.py": "RATE = 2\nclass Cart:\n    def add(self, n): ...\ndef _help(): ...\n",
    }
    return index_of(tmp_path_factory.mktemp("shop"), files)


def test_an_outline_nests_members(index):
    symbols = index.files()["cart.py"].symbols
    assert outline(symbols) == "RATE\nclass Cart\n  def add(self, n)\ndef _help()"


def test_a_summary_is_a_few_names(index):
    assert index.files()["cart.py"].summary == "Cart, RATE, _help, add"
    assert len(index.files()["big.py"].summary) < 90


def test_an_excerpt_keeps_the_relevant_function_whole_and_the_imports(index):
    excerpt = index.excerpt("big.py", "Refunds fail", 2000)
    assert REFUND in excerpt
    assert excerpt.startswith("import os\n")


def test_plain_text_is_excerpted_by_its_words(index):
    assert "the refund policy\n" in index.excerpt("notes.txt", "refunds", 600)


@pytest.mark.parametrize("size", [150, 400, 1000, 5000, len(SOURCE) - 1, len(SOURCE)])
def test_an_excerpt_fits_quotes_verbatim_and_accounts_for_every_line(index, size):
    excerpt = index.excerpt("big.py", "refund order", size)
    assert len(excerpt) <= size
    source, restored = SOURCE.splitlines(), []
    for line in excerpt.splitlines():
        if line.startswith("[... lines "):
            first, last = map(int, line.split()[2].split("-"))
            restored += source[first - 1 : last]
        else:
            restored.append(line)
    assert restored == source
