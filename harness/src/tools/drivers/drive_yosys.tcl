# Drives a yosys on PATH, as drive_yosys.py drives pyosys.
source drivers/protocol.tcl

# The number of lines that a command prints and a pattern matches.
proc count_lines {pattern args} {
    yosys tee -q -o listing.txt {*}$args
    set listing [open listing.txt]
    set count [regexp -all -line $pattern [read $listing]]
    close $listing
    return $count
}

set options {}
if {[argument DEFER] ne ""} { lappend options -defer }
foreach define [argument DEFINES] { lappend options -D$define }
foreach folder [listed INCLUDES] { lappend options -I$folder }
set cell [lindex [argument CELL] 0]
set output [lindex [argument OUTPUT] 0]

set parse [timed { yosys read_verilog {*}$options {*}[listed INPUTS] }]
set seconds $parse
# yosys takes an empty module for a black box, which it would not write.
if {$output ne ""} { yosys setattr -mod -unset blackbox =* }
if {$cell ne ""} {
    set seconds [expr {$parse + [timed { yosys delete t:$cell; yosys write_verilog -noattr $output }]}]
} elseif {$output ne ""} {
    set seconds [timed { yosys write_verilog -noattr $output }]
}
set check [checked {
    # `=` takes in empty modules. Operators are cells too, but of types that start with `$`.
    set counts [list \
        modules [count_lines {^module } dump -n =*] \
        instances [count_lines {^.} select -list {=t:\*}]]
}]
set teardown [timed { yosys design -reset }]
answer [list seconds $seconds parse_seconds $parse {*}$check teardown_seconds $teardown] $counts
