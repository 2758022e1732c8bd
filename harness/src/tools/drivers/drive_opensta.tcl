# Drives OpenSTA's reader. Only modules can be counted before linking, which needs a cell library.
source drivers/protocol.tcl

proc read_all {inputs} {
    foreach input $inputs {
        if {[read_verilog $input] eq "0"} { error "read_verilog failed" }
    }
}

# Version 3 raises a syntax error. Version 2 prints it, skips the statement and reports success.
set inputs [listed INPUTS]
sta::redirect_string_begin
set failed [catch {timed {read_all $inputs}} result]
set printed [sta::redirect_string_end]

if {[regexp -line {^Error: *(.*)} $printed -> first]} {
    refuse "$first (the first of [regexp -all -line {^Error:} $printed])"
} elseif {$failed} {
    refuse $result
} else {
    set modules [llength [[sta::find_library verilog] find_cells_matching * 0 0]]
    set times [list seconds $result]
    if {[argument OUTPUT] ne ""} {
        source drivers/print_opensta.tcl
        if {[catch {print_design [lindex [argument OUTPUT] 0] [list read_all $inputs]} result]} {
            refuse $result
            return
        }
        lappend times link_seconds $result
    }
    answer $times [list modules $modules]
}
