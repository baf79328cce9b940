from orchestrator.core.settings import Settings
from orchestrator.models.diagnosis import diagnose


async def by_subject(sources, **settings):
    return {each.subject: each for each in await diagnose(Settings(**settings), sources=sources)}


async def test_a_machine_with_no_server_is_sound(sources):
    found = await by_subject(sources())
    assert all(each.ok for each in found.values())
    assert "the first run downloads it" in found["Model"].detail


async def test_a_running_server_and_its_pick_are_shown(sources, scripted):
    found = await by_subject(sources(ollama_host=scripted.url))
    assert scripted.model in found["Ollama"].detail
    assert scripted.model in found["Model"].detail


async def test_a_configured_server_that_is_down_fails(sources, closed_port):
    found = await by_subject(sources(ollama_host=closed_port))
    assert not found["Ollama"].ok
    assert "ollama serve" in found["Ollama"].detail
    assert not found["Model"].ok


async def test_a_model_that_the_server_lacks_fails(sources, scripted):
    found = await by_subject(sources(ollama_host=scripted.url), model="ollama/other")
    assert (found["Ollama"].ok, found["Model"].ok) == (True, False)
