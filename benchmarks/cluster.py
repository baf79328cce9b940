"""Two web servers and their workers on PostgreSQL: python -m benchmarks.cluster PART...

scaling   runs a minute with one worker and with two, each on a paced scripted model of its own
relay     the time from a worker's model to a client of each server, and to the first frame
takeover  the time until a killed or paused worker's run has ended
cost      the CPU that each kind of process spends on a token, and the database's commits a second
"""

import asyncio
import signal
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks.service_speed import (
    RATE,
    REPLY,
    TimedDialect,
    arrivals,
    first_frame,
    model_process,
    spread,
    timed_runs,
    token_delays,
)
from orchestrator.core.events import Generate, Start
from orchestrator.core.frames import Frame
from orchestrator.core.requests import RunRequest
from orchestrator.store import claims, projects, runs
from orchestrator.store.postgres import Postgres
from tests.support import scripted
from tests.support.cluster import worker_process
from tests.support.postgres import postgres_server
from tests.support.replies import file_block, run_script
from tests.support.service import PAUSES_HALFWAY, Stream, service_process

RUNS = 16
PACED = "benchmarks.service_speed:paced"
SHORT_REPLY = file_block("app.js", "".join(f"export const n{n} = {n};\n" for n in range(20)))

brief = run_script(scripted.Reply(SHORT_REPLY, rate=50))


@contextmanager
def cluster(folder, postgres, model_urls, *worker_options):
    """With the default settings, and a worker for each model."""
    database = ("--database-url", postgres.new_database())
    with ExitStack() as stack:
        start = stack.enter_context
        servers = [start(service_process(folder, model_urls[0], *database)) for _ in range(2)]
        workers = [
            start(worker_process(folder, url, *database, *worker_options)) for url in model_urls
        ]
        yield servers, workers


def spread_over(servers, prefix, count):
    """The seconds that so many runs take, sent at once to the servers in turn."""

    async def send():
        names = [f"{prefix}{number}" for number in range(count)]
        shares = (timed_runs(server.url, names[n::2]) for n, server in enumerate(servers))
        return max(await asyncio.gather(*shares))

    return asyncio.run(send())


def scaling(folder, postgres):
    rates = []
    for count in (1, 2):
        with ExitStack() as stack:
            responder = f"{__spec__.name}:brief"
            urls = [stack.enter_context(model_process(responder)) for _ in range(count)]
            servers, _ = stack.enter_context(cluster(folder, postgres, urls))
            spread_over(servers, f"warm{count}-", 2)
            rates.append(60 * RUNS / spread_over(servers, f"p{count}-", RUNS))
        print(f"Workers: {count}. {rates[-1]:.1f} runs a minute")
    tokens = len(scripted.TOKEN.findall(SHORT_REPLY))
    print(f"{rates[1] / rates[0]:.2f} times as many, of {RUNS} runs of {tokens} tokens")


def relay(folder, postgres):
    dialect = scripted.DIALECTS["/api/chat"] = TimedDialect()
    with (
        scripted.ScriptedServer() as model,
        model_process(PACED) as other_model,
        cluster(folder, postgres, [model.url]) as ((first, second), (worker,)),
        ThreadPoolExecutor() as threads,
    ):
        model.responder = run_script(file_block("notes.txt", "Notes."))
        firsts = [first_frame(first, "notes") for _ in range(51)][1:]
        print(f"First frame: {spread(firsts)}")

        # The second worker joins late, so that it is known which model each run gets.
        model.responder = run_script(scripted.Reply(REPLY, rate=RATE, pause_at=0))
        database = worker.process.args[-2:]
        with first.stream("tokens", "Create the squares") as own:
            model.wait_for_pause()
            with (
                worker_process(folder, other_model, *database),
                second.client.stream("GET", f"/api/runs/{own.run}/events") as response,
            ):
                beside = threads.submit(second.run, "beside", "Create the squares")
                listeners = [threads.submit(arrivals, each) for each in (own, Stream(response))]
                model.release()
                delays = [token_delays(dialect, each.result()) for each in listeners]
                beside.result()
    print(f"A token relayed, with both workers busy: {spread(delays[0] + delays[1])}")


def takeover(folder, postgres):
    with scripted.ScriptedServer() as model:
        model.responder = run_script(PAUSES_HALFWAY)
        for sent in (signal.SIGKILL, signal.SIGSTOP):
            with (
                cluster(folder, postgres, [model.url] * 2) as ((server, _), workers),
                server.stream(sent.name, "Create some notes") as stream,
            ):
                stream.until_text("first line")
                began = time.perf_counter()
                next(each for each in workers if each.said(stream.run)).process.send_signal(sent)
                stream.finish()
                print(f"After {sent.name}, the run ended in {time.perf_counter() - began:.1f} s")


def cost(folder, postgres):
    postmaster = int((postgres.folder / "data" / "postmaster.pid").read_text().split()[0])
    for at_once in (1, 16):
        with (
            model_process(PACED) as url,
            cluster(folder, postgres, [url], "--concurrency", str(at_once)) as (servers, workers),
        ):
            kinds = {
                "web servers": [server.process.pid for server in servers],
                "worker": [workers[0].process.pid],
                "PostgreSQL": [postmaster],
            }
            servers[0].run(f"warm{at_once}", "2 + 2")
            before = {kind: cpu_seconds(pids) for kind, pids in kinds.items()}
            seconds = spread_over(servers, f"p{at_once}-", at_once)
            tokens = at_once * len(scripted.TOKEN.findall(REPLY))
            spent = (
                f"{kind} {1000 * (cpu_seconds(pids) - before[kind]) / tokens:.2f}"
                for kind, pids in kinds.items()
            )
            print(f"{at_once} at once, in {seconds:.1f} s. CPU ms a token: {', '.join(spent)}")
    for writers in (1, 8):
        rate = asyncio.run(commits_a_second(postgres.new_database(), writers))
        print(f"Writers of frames: {writers}. {rate:.0f} commits a second")


def cpu_seconds(pids):
    parents = [psutil.Process(pid) for pid in pids]
    family = (each for parent in parents for each in (parent, *parent.children(recursive=True)))
    return sum(sum(process.cpu_times()[:4]) for process in family)


async def commits_a_second(url, writers, seconds=5):
    async def write(run):
        database = Postgres(url)
        await database.open()
        await database.write(projects.place, run, run)
        record = runs.RunRecord(run, run, run, RunRequest("Go"), "", 0, "me")
        await database.write(runs.begin, record, Frame(run, 1, 0, "", Start("edit")))
        seq, deadline = 1, time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            seq += 1
            await database.write(claims.append, {run: [Frame(run, seq, 0, "", Generate(1))]}, "me")
        await database.close()
        return seq - 1

    return sum(await asyncio.gather(*(write(f"r{n}") for n in range(writers)))) / seconds


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scaling, relay, takeover, cost)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch, postgres_server(fsync=True) as server:
            parts[name](Path(scratch) / "projects", server)
