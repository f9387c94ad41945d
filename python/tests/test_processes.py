"""Threads, processes, signals and memory."""

import multiprocessing
import signal
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import brook
import numpy as np
import pytest

PROLOGUE = f"""
import brook, numpy as np
m = brook.load({str(Path(__file__).with_name("kernels.br"))!r})
x = np.ones(100_000, np.float32)
"""


def test_threads_share_kernels_and_streams(m: brook.Module) -> None:
    shared = brook.Stream.zeros(1000)

    def work(seed: int) -> float:
        own = np.full(1000, seed, np.float32)
        for _ in range(50):
            m.bump(own)
            m.bump(shared)
        return float(m.total(own))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [1000 * (seed + 50) for seed in range(8)]
    assert (np.asarray(shared) == 400).all()


def test_a_call_lets_other_threads_run(m: brook.Module) -> None:
    r, interval = np.zeros(1, np.uint32), sys.getswitchinterval()
    order: list[str] = []

    def call() -> None:
        m.spin(50_000_000, r)
        order.append("called")

    # The thread then keeps the interpreter until it gives it up.
    sys.setswitchinterval(100)
    try:
        thread = threading.Thread(target=call)
        thread.start()
        order.append("went on")
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert order == ["went on", "called"]


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_kernels_go_to_other_processes(m: brook.Module, method: str) -> None:
    if method == "fork" and brook.device_name() != "cpu":
        pytest.skip("OpenCL does not survive a fork")
    arrays = [np.full(200_000, value, np.float32) for value in range(4)]
    expected = [m.total(each) for each in arrays]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(m.total, arrays).get(120) == expected
        assert pool.apply_async(dir, [m]).get(120) == dir(m)


def test_an_interrupt_ends_a_loop() -> None:
    script = PROLOGUE + "m.bump(x)\nprint(flush=True)\nwhile True: m.bump(x)"
    pipes: Any = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    restore = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen([sys.executable, "-c", restore + script], **pipes) as child:
        assert child.stdout and child.stdout.readline()
        child.send_signal(signal.SIGINT)
        try:
            assert "KeyboardInterrupt" in str(child.communicate(timeout=60)[1])
        finally:
            child.kill()


def test_the_interpreter_ends_while_a_daemon_calls() -> None:
    script = """
import threading, time
def loop():
    while True: m.bump(x)
m.bump(x)
threading.Thread(target=loop, daemon=True).start()
time.sleep(0.05)
"""
    subprocess.run([sys.executable, "-c", PROLOGUE + script], check=True, timeout=120)


def test_llvm_stays_out_of_the_process() -> None:
    script = "brook.set_device('cpu'); m.bump(x); print(open('/proc/self/maps').read())"
    maps = subprocess.check_output([sys.executable, "-c", PROLOGUE + script], text=True)
    assert "libbrook" in maps and "LLVM" not in maps and "clang" not in maps


def test_rows_are_not_copied_and_nothing_leaks(m: brook.Module) -> None:
    x = np.ones((1000, 1000), np.float32)
    part = x[1:, 3:-2]
    references = sys.getrefcount(part)
    tracemalloc.start()
    try:
        m.saxpy(2, part, part, part)
        for _ in range(300):
            m.total(part[:2])
            m.bump(part[0, ::2])
            with pytest.raises(TypeError):
                m.saxpy(2, part, part, None)
        assert tracemalloc.get_traced_memory()[1] < x.nbytes / 4
    finally:
        tracemalloc.stop()
    assert sys.getrefcount(part) == references


def test_ranks_give_the_results_of_one_process() -> None:
    assert (brook.rank(), brook.rank_count()) == (0, 1)
    script = PROLOGUE + (
        "m.bump(x)\nprint(m.total(x), brook.sort(-np.arange(200_000, dtype=np.int32))[1])\n"
        "assert brook.rank() == int(os.environ.get('OMPI_COMM_WORLD_RANK', 0))"
    )
    on_ranks = Path(__file__).parents[2] / "test/support/on_ranks.py"
    command = [sys.executable, str(on_ranks), "2", sys.executable, "-c", "import os" + script]
    subprocess.run(command, check=True)
