"""Pipes make reading and writing last as long as a test likes."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gatebench
import pytest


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


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("call", ["write('out/chip.v')", "write_files('out')"])
def test_an_interrupted_write_leaves_what_was_there(folder, call, ending):
    (folder / "out").mkdir()
    (folder / "out/chip.v").write_text("old")
    (folder / "last.v").write_text("// padding\n" * 3_000_000 + "module m; endmodule")
    # The write is signalled as soon as its first draft is there.
    script = f"""if True:
        import gatebench, glob, os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt():
            while not glob.glob("out/.gatebench-*"):
                pass
            os.kill(os.getpid(), {int(ending)})
        netlist = gatebench.read(["chip.v", "last.v"])
        threading.Thread(target=interrupt, daemon=True).start()
        try:
            netlist.{call}
        except KeyboardInterrupt:
            netlist.add_module("waits_for_the_work")
            os._exit(3)
    """
    status = subprocess.run(
        [sys.executable, "-c", script], timeout=60, check=False
    ).returncode
    assert status == (3 if ending == signal.SIGINT else -ending)
    assert (
        os.listdir("out") == ["chip.v"] and (folder / "out/chip.v").read_text() == "old"
    )
