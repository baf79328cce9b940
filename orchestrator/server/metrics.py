"""Prometheus metrics. Labels never hold a project's name or a path."""

from functools import partial
from itertools import pairwise

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from orchestrator.core.events import Complete, LoadingFiles, Validate
from orchestrator.runs.open_run import OpenRun
from orchestrator.runs.runner import Runner
from orchestrator.runs.service import RunService

SECONDS = (0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800)


class Metrics:
    def __init__(self, source: RunService | Runner) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._runs = self._counter("runs", "Runs that have ended.", "status")
        self._tokens = self._counter("tokens", "Tokens that models read or wrote.", "kind")
        self._saved = self._counter("tokens_saved", "Tokens not sent, against sending every file.")
        self._files = self._counter("files_fetched", "Files loaded for a model.")
        self._bytes = self._counter("fetched_bytes", "Bytes of the files loaded for a model.")
        self._findings = self._counter("findings", "What the checks found.", "code", "severity")
        self._phases = Histogram(
            "orchestrator_phase_seconds",
            "Time that a run spent in each phase.",
            ["phase"],
            buckets=SECONDS,
            registry=self.registry,
        )
        for name, queued in (("queued", True), ("running", False)):
            gauge = Gauge(f"orchestrator_runs_{name}", f"Runs {name} now.", registry=self.registry)
            gauge.set_function(partial(source.count, queued=queued))
        source.on_end.append(self._count)

    def _counter(self, name: str, description: str, *labels: str) -> Counter:
        return Counter(f"orchestrator_{name}", description, labels, registry=self.registry)

    def _count(self, run: OpenRun) -> None:
        spent: dict[str, float] = {}
        for frame, following in pairwise(run.log.frames):
            # A `plan` or `validate` frame reports work that led up to it; the others begin theirs.
            reports = following.event.phase in ("plan", "validate")
            phase = (following if reports else frame).event.phase
            spent[phase] = spent.get(phase, 0) + following.elapsed - frame.elapsed
        for phase, seconds in spent.items():
            self._phases.labels(phase).observe(seconds)
        for frame in run.log.frames:
            match frame.event:
                case LoadingFiles(files_requested=files, total_bytes=size):
                    self._files.inc(len(files))
                    self._bytes.inc(size)
                case Validate(findings=findings):
                    for finding in findings:
                        self._findings.labels(finding.code, finding.severity).inc()
                case Complete() as outcome:
                    self._runs.labels(outcome.status).inc()
                    self._tokens.labels("prompt").inc(outcome.prompt_tokens)
                    self._tokens.labels("output").inc(outcome.output_tokens)
                    self._saved.inc(max(outcome.metrics.tokens_saved, 0))
