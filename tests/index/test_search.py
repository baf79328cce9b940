import pytest

from orchestrator.core.requests import Filters
from tests.support.indexed import index_of

GAME = {
    "Core/Player.cs": """namespace MyGame {
        class Player { int MaxHealth; void Heal() { } class Bag { int Slots; } }
        class LocalPlayer { int Health; Player player; } }""",
    "Mods/Enemy.cs": "namespace Mods { class Enemy { int Health; } }",
    "tools.py": "def health(): ...",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("game"), GAME)


def find(index, *paths, exact=False, **filters):
    return [s.full_name for s in index.search(paths, Filters(**filters), exact=exact)]


def test_all_tokens_must_occur_in_any_case_and_order(index):
    assert find(index, "Player Health MaxHealth") == ["MyGame.Player.MaxHealth"]
    assert find(index, "slots  PLAYER") == ["MyGame.Player.Bag.Slots"]
    assert find(index, "", " ", "player mana") == []


def test_paths_unite_without_repeats(index):
    assert find(index, "enemy health", "mods") == ["Mods.Enemy.Health", "Mods.Enemy"]


def test_the_closest_names_come_first(index):
    assert find(index, "player")[:3] == [
        "MyGame.Player",
        "MyGame.LocalPlayer.player",
        "MyGame.LocalPlayer",
    ]
    assert len(index.search(["player"], Filters(), limit=2)) == 2


def test_exact_mode_takes_one_token_as_a_types_name(index):
    assert find(index, "player", exact=True) == ["MyGame.Player"]
    assert find(index, "bag", exact=True) == ["MyGame.Player.Bag"]
    assert find(index, "health", exact=True) == []
    assert find(index, "local health", exact=True) == ["MyGame.LocalPlayer.Health"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"include_modules": " MODS, .py,"}, ["health", "Mods.Enemy.Health"]),
        ({"exclude_modules": "core,mods"}, ["health"]),
        ({"include_types": "enemy"}, ["Mods.Enemy.Health"]),
        ({"exclude_types": "player"}, ["health", "Mods.Enemy.Health"]),
        ({"include_types": "player", "exclude_types": "local"}, ["MyGame.Player.MaxHealth"]),
    ],
)
def test_filters(index, filters, expected):
    assert find(index, "health", **filters) == expected


def test_an_excluded_type_takes_nested_types_and_their_members(index):
    assert find(index, "bag", exclude_types="MyGame.Player") == []


def test_suggestions(index, tmp_path):
    assert index.suggest_modules("ENE") == ["Mods/Enemy.cs"]
    assert len(index.suggest_modules("")) == 3
    assert index.suggest_types("en") == []
    assert index.suggest_types("ene") == ["Mods.Enemy"]
    many = index_of(tmp_path, {"a.py": "".join(f"class Item{n}: ...\n" for n in range(150))})
    assert len(many.suggest_types("item")) == 100
