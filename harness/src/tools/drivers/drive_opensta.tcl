# Drives OpenSTA's reader. Nothing can be counted before linking, which needs a cell library.
source [file join $::env(DRIVERS) protocol.tcl]

set seconds [timed {
    foreach input [argument INPUTS] {
        # Old versions return 0 after an error; new ones raise it.
        if {[catch {read_verilog $input} result]} { refuse $result }
        if {$result eq "0"} { refuse "read_verilog failed" }
    }
}]
answer [list seconds $seconds] {}
