"""Where jobs run: in local processes, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config

from flared.config.settings import Settings
from flared.domain.errors import ConfigError, ModelError
from flared.plugin.dropins import DropIns
from flared.plugin.models import ModelContext
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime

Answer = TypeVar("Answer")

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    """``deaths`` are the errors by which the back end says that a job killed its process."""

    settings: Settings
    count: int = 1
    on_cluster: bool = False
    deaths: tuple[type[Exception], ...] = (BrokenExecutor,)

    def map(
        self,
        job: Callable[..., Answer],
        arguments: Iterable[tuple[Any, ...]],
        shared: Sequence[object] = (),
    ) -> Iterator[Answer]:
        """The answers as they come. A cluster gets each ``shared`` argument once for all jobs."""
        dask = {"backend": "dask", "scatter": list(shared) or None} if self.on_cluster else {}
        try:
            # Arrays are sent, not mapped from files: joblib loses count of those, and says so.
            with parallel_config(n_jobs=self.count, max_nbytes=None, **dask):
                parallel = Parallel(return_as="generator_unordered", batch_size=1)
                yield from parallel(delayed(job)(*it) for it in arguments)
        except self.deaths as error:
            raise ModelError(
                "a worker died, perhaps for lack of memory. Run the command again with fewer "
                "--jobs or a smaller --sample; finished results are kept."
            ) from error


@contextmanager
def open_workers(settings: Settings, count: int | None, scheduler: str | None) -> Iterator[Workers]:
    """By default, one for each core or for each of the cluster's threads."""
    if scheduler is None:
        yield Workers(settings, count or -1)
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise ConfigError("a cluster needs Dask: pip install 'flared[cluster]'") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ConfigError(
            f"no Dask scheduler answers at {scheduler} ({error}); give its address as "
            "tcp://host:8786"
        ) from error
    with client:
        if not client.nthreads():
            raise ConfigError(f"the cluster has no workers; start one: dask worker {scheduler}")
        yield Workers(
            _without_secrets(settings), count or -1, on_cluster=True, deaths=(KilledWorker,)
        )


def _without_secrets(settings: Settings) -> Settings:
    """Only what finds and runs recipe parts leaves this machine."""
    needed = ("state_dir", "plugin_dirs", "device")
    return Settings.model_construct(**{it: getattr(settings, it) for it in needed})


@contextmanager
def open_context(settings: Settings) -> Iterator[ModelContext]:
    with DropIns(settings) as drop_ins:
        yield ModelContext(Registry.built_in(drop_ins), Runtime(settings.device))
