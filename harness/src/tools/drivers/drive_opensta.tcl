# Drives OpenSTA's reader, without linking, which needs a cell library.
source drivers/protocol.tcl

proc read_all {inputs} {
    foreach input $inputs {
        if {[read_verilog $input] eq "0"} { error "read_verilog failed" }
    }
}

# Since 2.6.0 nothing can be asked before a design is linked, so an empty one is.
proc count_modules {} {
    if {[set is_linked [catch {sta::find_library verilog}]]} {
        set file [open empty.v w]
        puts $file "module gatebench_empty; endmodule"
        close $file
        read_verilog empty.v
        link_design gatebench_empty
        incr ::links
    }
    return [expr {[llength [[sta::find_library verilog] find_cells_matching * 0 0]] - $is_linked}]
}

# Version 3 raises a syntax error. Version 2 prints it, skips the statement and reports success.
set inputs [listed INPUTS]
sta::redirect_string_begin
set failed [catch {timed {read_all $inputs}} result]
set printed [sta::redirect_string_end]

if {[regexp -line {^Error: *(.*)} $printed -> first]} {
    refuse "$first (the first of [regexp -all -line {^Error:} $printed])"
} elseif {$failed} {
    refuse [regsub {^Error: *} $result {}]
} else {
    set times [list seconds $result {*}[checked {set modules [count_modules]}]]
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
