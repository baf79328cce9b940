"""Keeps a run from replacing what the model has not seen."""

from collections.abc import Sequence

from orchestrator.changes.blocks import Block, WholeFile
from orchestrator.core.findings import Finding
from orchestrator.pipeline.work import Work
from orchestrator.workspace.secrets import is_secret

UNSEEN = "unseen_file"


def withdraw_overwrites(work: Work, blocks: Sequence[Block]) -> list[Finding]:
    """Take such changes out of the draft, so that not even "apply anyway" makes them."""
    rewritten = {block.path for block in blocks if isinstance(block, WholeFile)}
    findings = [
        finding
        for path, change in work.draft.changes.items()
        if change.before is not None
        and (finding := _objection(work, path, change.after is None, path in rewritten))
    ]
    for finding in findings:
        work.draft.withdraw(finding.path)
    return findings


def _objection(work: Work, path: str, is_removed: bool, is_rewritten: bool) -> Finding | None:
    shown = work.context.shown.get(path)
    if work.job.request.mode == "scaffold":
        return Finding(path, None, "file_exists", "This file exists. Only write new files.")
    if is_secret(path):
        return Finding(path, None, "secret_file", "This file holds secrets. Leave it alone.")
    if is_removed:
        return None
    if shown is None:
        message = "This file exists, and was not read first. Keep what it holds."
        return Finding(path, None, UNSEEN, message)
    if is_rewritten and not shown.whole:
        message = "Only parts of this file were shown. Change it with SEARCH/REPLACE blocks."
        return Finding(path, None, "partly_seen_file", message)
    return None
