# What the Tcl drivers share. Their arguments come in the environment, one to a line,
# so that none is ever read as Tcl.

proc argument {name} {
    if {[info exists ::env($name)]} { return [split $::env($name) "\n"] }
    return {}
}

# The lines of the file that an argument names.
proc listed {name} {
    set file [open $::env($name)]
    set lines [split [read -nonewline $file] "\n"]
    close $file
    return $lines
}

# Runs a script in the caller's scope, and returns the seconds that it took.
proc timed {script} {
    set start [clock microseconds]
    uplevel 1 $script
    return [expr {([clock microseconds] - $start) / 1e6}]
}

# Tcl has no CPU clock. The kernel's counts hundredths of a second, after a name in brackets.
proc cpu_seconds {} {
    set file [open /proc/self/stat]
    set stat [read $file]
    close $file
    set fields [string range $stat [expr {[string last ")" $stat] + 1}] end]
    return [expr {([lindex $fields 11] + [lindex $fields 12]) / 100.0}]
}

# Like `timed`, for a script that counts. Returns the fields that tell the answer what it cost.
proc checked {script} {
    set before [cpu_seconds]
    set seconds [uplevel 1 [list timed $script]]
    set cpu [expr {[cpu_seconds] - $before}]
    return [list check_seconds $seconds check_cpu_seconds [expr {$cpu < $seconds ? $cpu : $seconds}]]
}

proc json_object {pairs} {
    set members {}
    foreach {name value} $pairs { lappend members "\"$name\": $value" }
    return "{[join $members {, }]}"
}

proc answer {times counts} {
    puts "\ngatebench-result [json_object [concat $times [list counts [json_object $counts]]]]"
    flush stdout
}

# Some tools' `exit` neither stops the script nor sets the status, so the answer says it too.
proc refuse {why} {
    puts stderr "error: $why"
    answer {refused true} {}
    exit 1
}
