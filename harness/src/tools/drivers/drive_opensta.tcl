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
    answer [list seconds $result] [list modules $modules]
}
