# What the Tcl drivers share. Their arguments come in the environment, one to a line,
# so that none is ever read as Tcl.

proc argument {name} {
    if {[info exists ::env($name)]} { return [split $::env($name) "\n"] }
    return {}
}

# Runs a script in the caller's scope, and returns the seconds that it took.
proc timed {script} {
    set start [clock microseconds]
    uplevel 1 $script
    return [expr {([clock microseconds] - $start) / 1e6}]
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
