import logging
import os
import subprocess
import sys

import psutil
import pytest

from support import wait_for
from wordstill.db.workers import bounded
from wordstill.db.workers.bounded import Bound, BoundedPool, Exceeded

ROOMY = Bound(seconds=30, bytes=300_000_000)


def in_program(code):
    return subprocess.run, [sys.executable, "-c", code]


@pytest.mark.parametrize(
    ("bound", "call", "cause"),
    [
        (Bound(0.3, ROOMY.bytes), in_program("while True: pass"), "takes over 0 seconds"),
        (
            Bound(30, 150_000_000),
            in_program("a = b'x' * 200_000_000; import time; time.sleep(60)"),
            "needs over 0.1 GB",
        ),
        (ROOMY, (os.abort,), "crashes"),
        (ROOMY, (bytearray, 1 << 60), "needs more memory than there is"),
    ],
)
def test_a_call_past_its_bound_is_stopped_and_the_next_is_served(bound, call, cause):
    with BoundedPool(1) as pool:
        with pytest.raises(Exceeded, match=cause):
            pool.submit(bound, *call).result()
        assert pool.submit(ROOMY, abs, -2).result() == 2


def test_errors_and_logs_come_back_from_one_helper_that_ends_with_the_pool(caplog):
    with BoundedPool(2) as pool:
        helper = pool.submit(ROOMY, os.getpid).result()
        with pytest.raises(ValueError, match="weir"):
            pool.submit(ROOMY, int, "weir").result()
        pool.submit(ROOMY, logging.warning, "%s leaks", "100%").result()
        assert pool.submit(ROOMY, os.getpid).result() == helper
    assert caplog.messages == ["100% leaks"] and not psutil.pid_exists(helper)


def test_a_large_call_is_served_alone(monkeypatch):
    monkeypatch.setattr(bounded, "SHARED_BYTES", 1)
    with BoundedPool(2) as pool:
        code = "import time; print(time.time()); time.sleep(0.2); print(time.time())"
        calls = [pool.submit(ROOMY, subprocess.check_output, in_program(code)[1]) for _ in range(2)]
        first, second = sorted(list(map(float, call.result().split())) for call in calls)
    assert first[1] < second[0]


def test_a_killed_caller_leaves_no_program_running():
    code = (
        "from wordstill.db.workers.bounded import *\n"
        "BoundedPool(1).submit(Bound(99, 10**9), subprocess.run, ['sleep', '99']).result()"
    )
    caller = psutil.Popen([sys.executable, "-c", code])
    wait_for(lambda: len(caller.children(recursive=True)) == 2)
    family = caller.children(recursive=True)
    caller.kill()
    caller.wait()
    wait_for(lambda: not any(map(is_running, family)), 10)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
