import asyncio
from contextlib import aclosing

import pytest

from orchestrator import Orchestrator, OrchestratorError, RunRequest, events
from tests.support.replies import run_script, text_sent
from tests.support.service import NOTES, PAUSES_HALFWAY


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "app").mkdir()
    return tmp_path / "app"


async def frames_of(project, request):
    return [frame async for frame in project.run(request)]


async def test_a_run_yields_typed_frames(folder, settings):
    async with Orchestrator(folder, settings) as project:
        frames = await frames_of(project, "Create some notes")

    assert frames[0].event == events.Start("scaffold")
    assert frames[-1].event.files_written == ("notes.txt",)
    assert (folder / "notes.txt").read_text() == NOTES
    assert not settings.projects_dir.exists()


async def test_history_lasts_until_a_new_conversation(folder, settings, model):
    async with Orchestrator(folder, settings) as project:
        await frames_of(project, "Create notes on zebras")
    async with Orchestrator(folder, settings) as project:
        await frames_of(project, "Make them longer")
        assert "zebras" in text_sent(model.requests[-1])
        await project.new_conversation()
        await frames_of(project, "Make them shorter")
        assert "zebras" not in text_sent(model.requests[-1])


async def test_a_proposal_is_read_and_applied(folder, settings):
    async with Orchestrator(folder, settings) as project:
        run = (await frames_of(project, RunRequest("Create some notes", review=True)))[0].run

        assert (await project.proposal(run))["notes.txt"].after == NOTES.encode()
        assert (await project.apply(run)).status == "applied"
        with pytest.raises(OrchestratorError, match="no proposal"):
            await project.discard(run)


async def test_closing_the_generator_stops_the_model(folder, settings, model):
    model.responder = run_script(PAUSES_HALFWAY)
    async with Orchestrator(folder, settings) as project:
        async with aclosing(project.run("Create some notes")) as frames:
            async for frame in frames:
                if getattr(frame.event, "content", ""):
                    break

        await asyncio.to_thread(model.wait_for_hangup)
    assert not (folder / "notes.txt").exists()


async def test_a_missing_folder_and_an_empty_message_are_refused(folder, settings):
    with pytest.raises(OrchestratorError, match="not a folder"):
        await Orchestrator(folder / "missing", settings).__aenter__()
    async with Orchestrator(folder, settings) as project:
        with pytest.raises(OrchestratorError, match="empty"):
            await frames_of(project, " \n")
