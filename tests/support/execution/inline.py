"""An executor without processes, for tests that patch what a worker calls, or that make many runs."""

import pickle
from unittest.mock import patch

import cloudpickle
from ivekit.core.execution import worker


class InlineExecutor:
    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def map(self, function, items, *, networks=False):
        for item in items:
            with patch.object(worker, "_send", lambda message: None):
                outcome = worker._call([], cloudpickle.dumps((function, item)))
            if isinstance(outcome, worker.Failure) and isinstance(outcome.error, OSError):
                raise outcome.error
            yield item, pickle.loads(cloudpickle.dumps(outcome))

    def release(self):
        pass
