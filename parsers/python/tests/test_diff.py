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


def test_the_logic_is_compared_through_a_buffer(folder):
    design = "module t(input a, b, output y); {} endmodule"
    (folder / "old.v").write_text(design.format("nand (y, a, b);"))
    (folder / "new.v").write_text(design.format("buf (n, a); nand (y, b, n);"))
    (folder / "bad.v").write_text(design.format("buf (n, a); nor g(y, b, n);"))
    old, new, bad = map(gatebench.read, ["old.v", "new.v", "bad.v"])
    assert gatebench.diff(old, new) and gatebench.diff(old, new, logic=True) == []
    assert [it.name for it in gatebench.diff(old, bad, logic=True)] == ["g"]
