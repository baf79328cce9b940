from prometheus_client.parser import text_string_to_metric_families

from tests.support.replies import file_block, run_script
from tests.support.service import PAUSES_HALFWAY, details_of


def measured(service):
    families = text_string_to_metric_families(service.client.get("/metrics").text)
    return {
        (sample.name.removeprefix("orchestrator_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


def test_a_run_is_counted(service, model):
    service.project("demo", {"a.txt": "12345"})
    model.responder = run_script(file_block("data.json", "{broken"), files=["a.txt"])

    frames = service.run("demo", "Add the data", maxAttempts=1)

    metrics, (finding,) = measured(service), details_of(frames)["findings"]
    assert metrics["runs_total", "failed"] == 1
    assert metrics["tokens_total", "output"] == frames[-1]["eval_count"]
    assert (metrics["files_fetched_total",], metrics["fetched_bytes_total",]) == (1, 5)
    assert metrics["findings_total", finding["code"], "error"] == 1
    for phase in ("analyzing", "plan", "generate", "validate"):
        assert metrics["phase_seconds_count", phase] == 1


def test_the_queue_is_shown(service, model):
    model.responder = run_script(PAUSES_HALFWAY)
    with (
        service.stream("a", "Create 1"),
        service.stream("a", "Add 2"),
        service.stream("a", "Add 3"),
    ):
        metrics = measured(service)

    assert (metrics["runs_running",], metrics["runs_queued",]) == (1, 2)
