import json
from contextlib import aclosing

import pytest

from orchestrator.chat.keywords import Keyword, merge_lists, paths_of, search_by_question
from orchestrator.core.requests import Filters
from orchestrator.core.settings import Settings
from orchestrator.models.catalog import Catalog
from orchestrator.pipeline.project import Project

TREE = [
    {"keyword": "Player", "parent": "", "layer": 0},
    {"keyword": "Health", "parent": "player", "layer": 1},
    {"keyword": "Armor", "parent": "Player", "layer": 1},
]


@pytest.fixture
def search(tmp_path):
    source = "class Player:\n    def health(self): ...\n    def speed(self): ...\n"
    for name in ("game.py", "mocks.py", "editor.py"):
        (tmp_path / name).write_text(source)

    async def run(question, settings, excluded="", **options):
        async with aclosing(Catalog(settings)) as models:
            project, filters = Project(tmp_path, settings), Filters(exclude_modules=excluded)
            return await search_by_question(project, models, question, filters, **options)

    return run


async def test_the_models_tree_becomes_paths_and_its_exclusions_merge(search, model, settings):
    answer = {"message": "Looking.", "keywords": TREE, "excludeModules": ["MOCKS", "editor"]}
    model.script(json.dumps(answer))
    found = await search("how tough is the hero?", settings, excluded="mocks")

    assert (found.message, found.paths) == ("Looking.", ["Player Health", "Player Armor"])
    assert found.filters.exclude_modules == "mocks, editor"
    assert [(symbol.module, symbol.name) for symbol in found.results] == [("game.py", "health")]


async def test_after_an_unusable_answer_the_words_are_searched(search, model, settings):
    model.script('{"keywords": [3, {"keyword": null}]}')
    assert (await search("what is the speed?", settings)).paths == ["speed"]


async def test_with_no_model_the_words_are_the_keywords(search):
    found = await search("where is the health and speed", Settings())
    assert (found.paths, found.call, len(found.results)) == (["health", "speed"], None, 6)


async def test_direct_mode_takes_the_message_as_one_path(search, model, settings):
    found = await search("player  speed", settings, direct=True)
    assert (found.paths, len(found.results), model.requests) == (["player speed"], 3, [])


def test_cycles_and_unknown_parents_end_a_path():
    tree = [
        Keyword("a", "b", 0),
        Keyword("b", "a", 1),
        Keyword("c", "ghost", 1),
        Keyword("d", "d", 0),
    ]
    assert paths_of(tree) == ["b a", "a b", "c", "d"]


def test_lists_merge_whatever_the_case():
    assert merge_lists(" Tests,,lib", ["tests", "LIB, docs"]) == "Tests, lib, docs"
