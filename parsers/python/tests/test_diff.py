"""What `gatebench.diff` tells of each difference."""

import gatebench


def test_a_difference_names_its_pins_nets_and_cells(folder):
    design = "module t(input a, b); {} u(.A({}), .B(a), .C(b)); endmodule"
    (folder / "old.v").write_text(design.format("X", "a"))
    (folder / "new.v").write_text(design.format("Y", "b"))
    moved, swapped = gatebench.diff(gatebench.read("old.v"), gatebench.read("new.v"))
    assert (moved.subject, moved.pins, moved.nets) == ("pin", ["u/A"], ("a", "b"))
    assert (swapped.cells, swapped.old_module) == (("X", "Y"), None)
    assert swapped.shown
