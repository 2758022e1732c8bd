//! Seeded random edits, written in each style and read again.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use gatebench_circuit::{Circuit, Library, diff};
use gatebench_hand::Hand;
use gatebench_netlist::backend::read_in_chunks;
use gatebench_netlist::{
    Direction, EditError, Editor, InstanceId, Netlist, Options, PinKey, Source, Style, Wires,
};

use super::random;

const SEEDS: u64 = 150;
const EDITS: usize = 14;
const KINDS: u8 = 19;

fn parse(name: &Path, text: &[u8], chunk_bytes: usize) -> Netlist {
    let mut options = Options::default();
    options.threads = 1;
    let netlist =
        read_in_chunks(&Hand::default(), &[Source::bytes(name, text)], &options, chunk_bytes);
    netlist.unwrap_or_else(|error| panic!("{error}\nin\n{}", String::from_utf8_lossy(text)))
}

fn written(netlist: &Netlist, style: Style) -> std::io::Result<Vec<u8>> {
    let mut text = Vec::new();
    netlist.write(&mut text, style, 1).map(|()| text)
}

/// Some of these are meant to clash.
fn name(rng: &mut Rng) -> String {
    let stem = rng.choice(["n", "a", "eco/x", "b", "logic", "wire"]).unwrap();
    if rng.u8(..5) == 0 { stem.to_owned() } else { format!("{stem}{}", rng.u8(..20)) }
}

/// Makes one edit of this `kind`, if the netlist has what it needs.
fn edit(editor: &mut Editor<'_>, kind: u8, rng: &mut Rng) -> Option<Result<(), EditError>> {
    let netlist = editor.netlist();
    let module = rng.choice(netlist.modules())?;
    let (nets, instances): (Vec<_>, Vec<_>) =
        (module.nets().collect(), module.instances().collect());
    let spelled =
        |rng: &mut Rng| rng.choice(&nets).map(|net| [b"\\", &**net.name(), b" "].concat());
    let value = |rng: &mut Rng| match (rng.u8(..8), spelled(rng), spelled(rng)) {
        (0, Some(net), _) => [&net[..], b"[1]"].concat(),
        (1, Some(first), Some(second)) => [b"{", &first[..], b", ~", &second, b"[1:0]}"].concat(),
        (3.., Some(net), _) => net,
        _ => b"1'b0".into(),
    };
    let (first, second, target) = (value(rng), value(rng), spelled(rng));
    let instance = rng.choice(&instances);
    let [one, other] = [(); 2].map(|()| {
        let pins = instance.map(|instance| instance.shape().pins().enumerate());
        let listed = pins.and_then(|pins| rng.choice(pins)).filter(|_| rng.u8(..5) > 0);
        listed.map_or((0, Some(name(rng).into_bytes())), |(at, pin)| {
            (at, pin.map(|pin| pin.to_vec()))
        })
    });
    fn key((position, name): &(usize, Option<Vec<u8>>)) -> PinKey<'_> {
        name.as_deref().map_or(PinKey::Position(*position), PinKey::Name)
    }
    let parameter =
        instance.and_then(|instance| instance.parameters().last()?.name).map(|name| name.to_vec());
    let cell =
        rng.choice(netlist.modules()).filter(|_| rng.u8(..4) == 0).map(|cell| cell.name().to_vec());
    let port = rng
        .choice(module.ports())
        .and_then(|port| port.pin().or(port.nets().next().map(|net| net.name())));
    let (port, id) = (port.map(|port| port.to_vec()), instance.map(|instance| instance.id()));
    let (net, module, new) = (rng.choice(&nets).map(|net| net.id()), module.id(), name(rng));
    let (cell, range) = (cell.unwrap_or(new.clone().into()), rng.bool().then_some((3, -1)));
    let is_last_module = netlist.modules().len() == 1;
    let remove = |editor: &mut Editor<'_>, id: InstanceId, wires| {
        editor.remove_instances(&[id], wires).map(drop)
    };
    Some(match kind {
        0 => editor.add_net(module, new, range).map(drop),
        1 => editor.rename_net(net?, new),
        2 => editor.remove_net(net?),
        3 => editor
            .add_instance(module, cell, new, &[("A".into(), &first), ("Y".into(), &second)])
            .map(drop),
        4 => editor.rename_instance(id?, new),
        5 => editor.set_cell(id?, cell),
        6 => editor.connect(id?, key(&one), first),
        7 => editor.disconnect(id?, key(&one)),
        8 => editor.set_parameter(
            id?,
            key(&(0, parameter.or(rng.bool().then_some(new.into())))),
            "-4'sd2",
        ),
        9 => editor.remove_parameter(id?, parameter?),
        10 => remove(editor, id?, Wires::Remove),
        11 => remove(editor, id?, Wires::Keep),
        12 => editor.bypass(id?, key(&one), key(&other)),
        13 => editor.add_assign(module, target?, first),
        14 => editor.add_port(module, new, Direction::Output, range).map(drop),
        15 => editor.remove_port(module, port?),
        16 => editor.add_module(new).map(drop),
        17 => editor.copy_module(module, new).map(drop),
        _ if is_last_module => return None,
        _ => editor.remove_module(module),
    })
}

#[derive(Default)]
struct Tally {
    made: [u32; KINDS as usize],
    refused: u32,
    originals: u32,
    diffs: u32,
}

fn try_edits(path: &Path, text: &[u8], seed: u64, tally: &mut Tally) {
    let mut rng = Rng::with_seed(seed);
    let mut netlist = parse(path, text, rng.choice([1, 60, 1 << 16]).unwrap());
    assert!(written(&netlist, Style::Original).unwrap() == text, "{path:?}, seed {seed}");
    for _ in 0..EDITS {
        let (kind, before) = (rng.u8(..KINDS), (netlist.digest(), netlist.counts()));
        match edit(&mut netlist.edit(&Hand::default()), kind, &mut rng) {
            Some(Ok(())) => tally.made[usize::from(kind)] += 1,
            Some(Err(error)) => {
                assert_eq!((netlist.digest(), netlist.counts()), before, "seed {seed}: {error}");
                tally.refused += 1;
            }
            None => {}
        }
    }
    for style in [Style::Compact, Style::Pyverilog, Style::Original] {
        let output = match written(&netlist, style) {
            Ok(output) => output,
            Err(error)
                if text.contains(&b'`') && error.to_string().contains("cannot write an edit") =>
            {
                continue;
            }
            Err(error) => panic!("{path:?}, seed {seed}: {error}"),
        };
        let (again, library) = (parse(path, &output, 1 << 16), Library::default());
        let context = || {
            format!(
                "{path:?}, seed {seed}, {style:?}\n{}\nfrom\n{}",
                String::from_utf8_lossy(&output),
                String::from_utf8_lossy(text)
            )
        };
        if let Some(difference) = netlist.first_difference(&again) {
            panic!("{difference}\n{}", context());
        }
        assert_eq!(netlist.counts(), again.counts(), "{}", context());
        let [old, new] =
            [&netlist, &again].map(|netlist| Circuit::link(netlist, &library, None).unwrap());
        // Random ranges may be wider than `diff` takes.
        if let Ok(compared) = diff(&old, &new) {
            assert!(compared.differences.is_empty(), "{}\n{}", compared.differences[0], context());
            tally.diffs += 1;
        }
        tally.originals += u32::from(style == Style::Original);
    }
}

#[test]
fn edited_cases_are_read_again_as_they_are_in_memory() {
    let (mut tally, mut runs) = (Tally::default(), 0);
    for folder in ["valid", "opaque", "systemverilog", "pragmas"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpora/cases").join(folder);
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| path.extension() == Some("v".as_ref())) {
            let text = fs::read(&path).unwrap();
            for seed in 0..SEEDS / 50 {
                try_edits(&path, &text, seed * 1000 + text.len() as u64, &mut tally);
                runs += 1;
            }
        }
    }
    assert!(tally.made.iter().all(|&count| count > 0) && tally.refused > 0, "{:?}", tally.made);
    assert!(tally.originals > runs * 9 / 10 && tally.diffs > runs * 5 / 2);
}

#[test]
fn so_are_edited_netlists_of_the_whole_grammar_in_any_spelling() {
    let mut tally = Tally::default();
    for seed in 0..SEEDS {
        let mut text = random::netlist(seed, seed);
        // Most keep no macro, in whose expansion the original style would refuse an edit.
        if seed % 4 > 0 {
            let plain = |piece: &str| piece.replacen(')', "", 1);
            let mut pieces = text.split("`SAME(");
            text = pieces.next().map(str::to_owned).into_iter().chain(pieces.map(plain)).collect();
        }
        try_edits(Path::new("random.v"), text.as_bytes(), seed, &mut tally);
    }
    assert!(tally.made.iter().all(|&count| count > 0) && tally.originals as u64 > SEEDS * 2 / 3);
}
