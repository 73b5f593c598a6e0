"""Where a pass over rows runs: on a few threads here, or on a Dask cluster."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from operator import call
from typing import Any

from threadpoolctl import threadpool_info, threadpool_limits

from imblogit.core.errors import InputError

# Each thread holds a block, and beyond these the disk or BLAS sets the pace.
_MOST_THREADS = 4


def on_threads(function: Callable[[Any], Any], items: list[Any]) -> Iterator[Any]:
    """The results in order, on as many threads as BLAS has been allowed."""
    threads = 1 if len(items) < 2 else min(_blas_threads(), _MOST_THREADS)
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from _in_order((pool.submit(function, item) for item in items), threads)


def together(*jobs: Callable[[], Any]) -> list[Any]:
    """Small independent jobs, each with one thread of BLAS. They gain more so than by sharing."""
    with ThreadPoolExecutor(min(_blas_threads(), _MOST_THREADS)) as pool, threadpool_limits(1):
        return list(pool.map(call, jobs))


def active_client() -> Any:
    """Whoever has a Dask client has imported its module, so nobody else pays for that.

    Within a task there is none: tasks that all wait for further tasks leave no thread to run those.
    """
    distributed = sys.modules.get("distributed")
    if distributed is None:
        return None
    with suppress(ValueError):
        distributed.get_worker()
        return None
    with suppress(ValueError):
        return distributed.default_client()
    return None


def on_cluster(client: Any, function: Callable[..., Any], calls: Iterable[tuple]) -> Iterator[Any]:
    """The results in order. Dask computes any of its arrays among the arguments, on the workers."""
    from dask import delayed

    futures = (client.compute(delayed(function)(*arguments)) for arguments in calls)
    return _in_order(futures, max(sum(client.nthreads().values()), 1))


def connected(address: str | None) -> AbstractContextManager[object]:
    """Within this, the scheduler at `address` has the active client."""
    if address is None:
        return nullcontext()
    try:
        from distributed import Client

        return Client(address, timeout=10)
    except ImportError:
        raise InputError("A cluster needs Dask: pip install 'dask[distributed]'.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error


def _in_order(futures: Iterable[Any], ahead: int) -> Iterator[Any]:
    """Only so many results wait in memory.

    joblib's ordered generator runs ahead of a slow reader: in a trial it held 12 blocks to our 3.
    """
    pending: deque[Any] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _blas_threads() -> int:
    pools = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
    return min(pools, default=_MOST_THREADS)
