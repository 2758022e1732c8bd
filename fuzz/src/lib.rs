//! What must hold for any text at all.

use gatebench_hand::Hand;
use gatebench_netlist::backend::read_in_chunks;
use gatebench_netlist::{BStr, Diagnostic, Digest, Netlist, Options, Source, Style, read};
use gatebench_worker::backends;

/// Panics unless every way of reading `text` agrees, and what is read survives being written.
pub fn check(text: &[u8]) {
    // The outcome must depend on the input alone, not on this machine's files.
    if text.windows(b"include".len()).any(|word| word == b"include") {
        return;
    }
    let (sources, options) = ([Source::bytes("fuzz.v", text)], one_thread());
    let shown = BStr::new(text);
    let scalar = Hand::with_cpu("scalar").expect("scalar runs anywhere").without_fast_path();
    let reference = read(&scalar, &sources, &options);
    let expected = outcome(&reference);
    let compare = |reader: &str, found: Result<Netlist, Diagnostic>| {
        let errors = [&reference, &found].map(|read| read.as_ref().err().map(Diagnostic::message));
        assert_eq!(expected, outcome(&found), "{reader} differs on {shown:?}: {errors:?}");
    };

    let backends = backends::all_runnable();
    for (name, backend) in &backends {
        compare(name, read(&**backend, &sources, &options));
    }
    // The length picks the backend and the size, so that mutation tries them all.
    let (backend, chunk_bytes) =
        (&*backends[text.len() / 16 % backends.len()].1, 1 + text.len() % 16);
    let reader = format!("{} in chunks of {chunk_bytes}", backend.name());
    compare(&reader, read_in_chunks(backend, &sources, &options, chunk_bytes));

    if let Ok(netlist) = &reference {
        for style in [Style::Compact, Style::Pyverilog] {
            let mut written = Vec::new();
            netlist.write(&mut written, style, 1).expect("writing to memory cannot fail");
            let again = read(&scalar, &[Source::bytes("written.v", &written[..])], &options);
            let written = BStr::new(&written);
            let digest = outcome(&again).map(|(digest, _)| digest);
            assert_eq!(Ok(netlist.digest()), digest, "{style:?} turns {shown:?} into {written:?}");
        }
    }
}

fn one_thread() -> Options {
    let mut options = Options::default();
    options.threads = 1;
    options
}

/// The digest and the sum of the instances' lines, or the line and column of the error.
fn outcome(read: &Result<Netlist, Diagnostic>) -> Result<(Digest, u64), (u64, u64)> {
    let netlist = read.as_ref().map_err(|error| (error.line(), error.column()))?;
    let instances = netlist.modules().flat_map(|module| module.instances());
    Ok((netlist.digest(), instances.map(|instance| instance.line()).sum()))
}
