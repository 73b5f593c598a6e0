"""Time and peak memory, of a function or of a command."""

import multiprocessing
import subprocess
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil


@dataclass(frozen=True)
class Cost:
    """`answer` is None if the time limit was hit, which makes `seconds` a lower bound."""

    seconds: float
    megabytes: float
    answer: Any = None


def cost(work: Callable[[], Any], limit: float = 600, seconds: float = 1) -> Cost:
    """The best of so many seconds' runs, and the memory added, in a process of its own."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def child() -> None:
        warnings.simplefilter("ignore")
        sender.send(psutil.Process().memory_info().rss)
        times: list[float] = []
        while sum(times) < seconds:
            start = time.perf_counter()
            answer = work()
            times.append(time.perf_counter() - start)
        sender.send((min(times), answer))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    before = receiver.recv()
    deadline = time.perf_counter() + limit
    peak = _watch(
        process.pid,
        lambda: process.is_alive() and not receiver.poll() and time.perf_counter() < deadline,
    )
    if process.exitcode:
        raise RuntimeError("The timed work failed.")
    best, answer = receiver.recv() if receiver.poll() else (limit, None)
    process.kill()
    return Cost(best, max(peak - before, 0) / 1e6, answer)


def command_cost(*command: object, **options: Any) -> Cost:
    """Memory is the peak of the sum over the command's processes."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([str(part) for part in command], **quiet, **options)
    peak = _watch(process.pid, lambda: process.poll() is None)
    if process.returncode:
        raise RuntimeError(f"{command} failed.")
    return Cost(time.perf_counter() - start, peak / 1e6)


def _watch(pid: int, running: Callable[[], bool]) -> int:
    peak, pause = 0, 0.005
    while running():
        with suppress(psutil.Error):
            parent = psutil.Process(pid)
            peak = max(peak, sum(p.memory_info().rss for p in [parent, *parent.children(True)]))
        time.sleep(pause := min(1.05 * pause, 0.1))
    return peak
