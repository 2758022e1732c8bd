"""Pipes make reading and writing last as long as a test likes."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gatebench


def test_other_threads_run_during_a_read(folder):
    os.mkfifo("pipe.v")
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(gatebench.read, "pipe.v")
        (folder / "pipe.v").write_text("module m; endmodule")
        assert "m" in reading.result().modules


def test_an_edit_waits_for_a_write(netlist, alu):
    for index in range(20_000):
        alu.add_instance("INV", f"filler_{index}")
    os.mkfifo("pipe.v")
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(netlist.write, "pipe.v")
        with open("pipe.v") as pipe:
            removing = pool.submit(alu.instances["U7"].remove)
            assert " U7 " in pipe.read()
        assert (writing.result(), removing.result()) == (None, None)
    assert "U7" not in alu.instances


def test_ctrl_c_ends_a_read():
    os.mkfifo("pipe.v")
    script = (
        "import gatebench, signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "gatebench.read('pipe.v')"
    )
    child = subprocess.Popen(
        [sys.executable, "-c", script], stderr=subprocess.PIPE, text=True
    )
    with open("pipe.v", "w"):
        child.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in child.communicate(timeout=60)[1]
