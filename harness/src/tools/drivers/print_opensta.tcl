# Prints the network that OpenSTA has linked, as Verilog. Its own write_verilog leaves out
# assigns and constants. The network is flattened, so each module is printed from one instance.

proc all {iterator} {
    set items {}
    while {[$iterator has_next]} { lappend items [$iterator next] }
    $iterator finish
    return $items
}

# From a name with OpenSTA's escapes to an escaped Verilog name.
proc spelled {name} {
    regsub -all {\\([][/\\])} $name {\1} plain
    return "\\$plain "
}

# Each port of a cell as its name and its bits, the most significant first.
proc ports {cell} {
    if {![info exists ::ports_of($cell)]} {
        set ::ports_of($cell) {}
        foreach port [all [$cell port_iterator]] {
            set bits [expr {[$port is_bus] ? [all [$port member_iterator]] : [list $port]}]
            lappend ::ports_of($cell) [spelled [get_name $port]] $port $bits
        }
    }
    return $::ports_of($cell)
}

# Nets that an assign joins have become one, so a net is named after its address.
proc net_text {net} {
    if {[$net is_ground]} { return 1'b0 }
    if {[$net is_power]} { return 1'b1 }
    return $net
}

proc print_instance {out instance} {
    foreach pin [all [$instance pin_iterator]] {
        set net [$pin net]
        if {$net ne "NULL"} { set on([$pin port]) [net_text $net] }
    }
    set cell [get_name [$instance cell]]
    # The stub of a gate has its keyword for a name, and numbered pins.
    set is_gate [regexp {^(n?and|n?or|xn?or|(buf|not)(if[01])?)$} $cell]
    if {$is_gate} { set is_gate [expr {[[$instance cell] find_port _0] ne "NULL"}] }
    set connections {}
    foreach {name port bits} [ports [$instance cell]] {
        set nets {}
        foreach bit $bits {
            if {[info exists on($bit)]} { lappend nets $on($bit) }
        }
        if {$is_gate} {
            lappend connections {*}$nets
        } elseif {[llength $nets] == 1} {
            lappend connections ".${name}([lindex $nets 0])"
        } elseif {[llength $nets] > 1} {
            lappend connections ".${name}({[join $nets ,]})"
        }
    }
    if {!$is_gate} { set cell [spelled $cell] }
    puts $out "$cell [spelled [get_name $instance]] ([join $connections ,]);"
}

# The net inside a module on one bit of a port. If the instance leaves it open, only its name is left.
proc inner_nets {instance} {
    set nets {}
    foreach pin [all [$instance pin_iterator]] {
        if {[$pin term] ne "NULL"} { dict set nets [$pin port] [[$pin term] net] }
    }
    set path [get_full_name $instance]
    foreach {name port bits} [ports [$instance cell]] {
        foreach bit $bits {
            if {![dict exists $nets $bit]} {
                dict set nets $bit [sta::find_net [string trimleft $path/[get_name $bit] /]]
            }
        }
    }
    return $nets
}

proc print_module {out instance} {
    set cell [$instance cell]
    if {[incr ::times_printed([get_name $cell])] > 1} { return }
    set names {}
    foreach {name port bits} [ports $cell] { lappend names $name }
    puts $out "module [spelled [get_name $cell]] ([join $names ,]);"
    set inner [inner_nets $instance]
    foreach {name port bits} [ports $cell] {
        # A port that is also a supply has lost its direction, and write_verilog says inout too.
        set direction [string map {tristate output} [sta::port_direction $port]]
        if {$direction ni {input output}} { set direction inout }
        set range {}
        if {[$port is_bus]} { regexp {\[-?\d+:-?\d+\]$} [$port bus_name] range }
        puts $out "$direction $range $name;"
        foreach bit $bits {
            set index {}
            if {[$port is_bus]} { regexp {\[-?\d+\]$} [get_name $bit] index }
            set net [dict get $inner $bit]
            if {$net ne "NULL"} { puts $out "assign $name$index = [net_text $net];" }
        }
    }
    set children [all [$instance child_iterator]]
    foreach child $children { print_instance $out $child }
    puts $out endmodule
    foreach child $children {
        if {![$child is_leaf]} { print_module $out $child }
    }
}

# Links each top module in turn and prints it. Returns the seconds that linking took.
proc print_design {path read} {
    sta::redirect_string_begin
    set seconds [timed { foreach library [argument LIBERTY] { read_liberty $library } }]
    if {[regexp -line {^Error: *(.*)} [sta::redirect_string_end] -> first]} { error $first }
    sta::set_cmd_namespace sta
    set out [open $path w]
    foreach top [argument TOPS] {
        # Linking uses up what was read.
        if {[incr ::links] > 1} { {*}$read }
        array unset ::ports_of
        set seconds [expr {$seconds + [timed {
            if {[link_design $top] eq "0"} { error "cannot link $top" }
        }]}]
        print_module $out [sta::top_instance]
    }
    close $out
    return $seconds
}
