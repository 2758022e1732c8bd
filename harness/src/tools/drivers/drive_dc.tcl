# Drives Design Compiler's netlist reader. Cell libraries come from the user's own set-up file.
source drivers/protocol.tcl

lappend search_path {*}[listed INCLUDES]
set seconds [timed {
    if {[catch {read_verilog -netlist [listed INPUTS]} result]} { refuse $result }
}]
set check [checked { set modules [sizeof_collection [get_designs -quiet *]] }]
if {$modules == 0} { refuse "read_verilog read no design" }
answer [list seconds $seconds {*}$check] [list modules $modules]
exit 0
