"""On screen, a line for each finished step and a summary. .snakemake/log/ keeps the full record."""

import atexit
import logging
import sys
from pathlib import Path
from typing import Any

_REPLACED = {"run_info", "job_info", "job_started", "job_finished", "progress"}


def show_progress(workflow: Any) -> None:
    """A dry run, and one with --verbose, keep Snakemake's own output."""
    output = workflow.output_settings
    if workflow.is_main_process and not (output.dryrun or output.verbose):
        for handler in logging.getLogger("snakemake.logging").handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(progress := _Progress())
                atexit.register(progress.summarise)


class _Progress(logging.Filter):
    def __init__(self) -> None:
        self.started: dict[int, Any] = {}
        self.finished: list[Any] = []
        # With --directory, Snakemake has left this folder again by the time of the summary.
        self.folder = Path.cwd()

    def filter(self, record: Any) -> bool:
        event = getattr(record, "event", None)
        if event == "job_info":
            self.started[record.jobid] = record
        elif event == "job_finished":
            self.finished.append(self.started[record.job_id])
        elif event == "progress" and self.finished:
            job = self.finished[-1]
            line = f"[{record.done:3}/{record.total}] {job.rule_name:29} {''.join(job.output[:1])}"
            print(line.rstrip(), file=sys.stderr, flush=True)
        return event not in _REPLACED and record.msg != "Select jobs to execute..."

    def summarise(self) -> None:
        folder = Path() if self.folder == Path.cwd() else self.folder
        made = [folder / path for job in self.finished for path in job.output]
        if drawn := [path for path in made if path.suffix == ".pdf"]:
            print(f"Figures drawn in {drawn[0].parent}/: {len(drawn)}.", flush=True)
        for report in (path for path in made if path.name == "report.html"):
            print(f"Report: {report}")
        touched = made + [folder / path for job in self.finished for path in job.input]
        for stem in sorted({p.with_suffix("") for p in touched if p.stem.endswith("claims")}):
            import pandas as pd

            from common.verdict import standing

            print(
                *standing(pd.read_csv(f"{stem}.csv")), f"Details: {stem}.html", sep="\n", flush=True
            )
