# Drives OpenSTA's reader. Nothing can be counted before linking, which needs a cell library.
source [file join $::env(DRIVERS) protocol.tcl]

proc read_all {} {
    foreach input [argument INPUTS] {
        # Old versions return 0 after an error; new ones raise it.
        if {[read_verilog $input] eq "0"} { error "read_verilog failed" }
    }
}

if {[catch {timed read_all} result]} {
    refuse $result
} else {
    answer [list seconds $result] {}
}
