//! The generator's promises, and the manifest as users write it.

use std::fs;
use std::path::Path;

use gatebench_corpora::{Entry, Manifest, Size, Spec, Style};

fn spec(style: Style, size: Size, flat: bool) -> Spec {
    let mut spec = Spec::new(style, size);
    spec.flat = flat;
    spec
}

fn text(spec: Spec) -> String {
    let mut bytes = Vec::new();
    spec.write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn entry(keys: &str) -> Result<Entry, toml::de::Error> {
    toml::from_str(&format!("name = 'mine'\n{keys}"))
}

fn manifest_with(keys: &str, folder: &Path) -> Manifest {
    let mut manifest = Manifest::built_in();
    manifest.extend(vec![entry(keys).unwrap()], folder);
    manifest
}

fn defaults(manifest: &Manifest) -> Vec<&str> {
    manifest.entries().iter().filter(|entry| entry.is_default()).map(Entry::name).collect()
}

#[test]
fn a_spec_stands_for_the_same_bytes_for_good() {
    let hash = |style, flat| {
        xxhash_rust::xxh3::xxh3_64(text(spec(style, Size::Bytes(400_000), flat)).as_bytes())
    };
    assert_eq!(
        [hash(Style::Dc, false), hash(Style::Yosys, false), hash(Style::OpenRoad, true)],
        [14839949490581066321, 17001078114369632542, 7086673617995655266],
        "if the change is meant, raise GENERATOR_VERSION"
    );
}

#[test]
fn another_seed_is_another_netlist() {
    let first = Spec::new(Style::Dc, Size::Instances(500));
    let mut second = first;
    second.seed += 1;
    assert_ne!(text(first), text(second));
}

#[test]
fn sizes_land_within_one_per_cent() {
    for &style in Style::ALL {
        for (bytes, flat) in
            [(20_000, false), (20_000, true), (300_000, false), (25_000_000, style == Style::Dc)]
        {
            let written = text(spec(style, Size::Bytes(bytes), flat)).len() as u64;
            assert!(
                written.abs_diff(bytes) <= bytes / 100,
                "{style}, flat {flat}: {written} for {bytes}"
            );
        }
    }
}

#[test]
fn every_style_holds_the_instances_asked_for() {
    for instances in [1, 17, 129, 250, 4500] {
        let [dc, yosys, openroad] = [Style::Dc, Style::Yosys, Style::OpenRoad]
            .map(|style| Spec::new(style, Size::Instances(instances)));
        assert_eq!(dc.counts().instances, instances);
        assert_eq!(dc.counts(), yosys.counts());
        assert_eq!(
            openroad.counts().instances,
            instances + text(openroad).matches("FILLER_").count() as u64
        );
    }
}

#[test]
fn the_large_corpus_has_the_published_shape() {
    let counts = Spec::new(Style::Dc, Size::Bytes(340_000_000)).counts();
    assert!(counts.instances >= 3_200_000 && counts.nets >= counts.instances, "{counts:?}");
    assert!(counts.connections >= 11_500_000, "{counts:?}");
    assert!((19_000..=20_000).contains(&(counts.instances / counts.modules)), "{counts:?}");

    let flat = spec(Style::Dc, Size::Bytes(340_000_000), true).counts();
    assert!(flat.instances >= 3_200_000 && flat.connections >= 11_500_000, "{flat:?}");

    let five_modules = text(Spec::new(Style::Dc, Size::Instances(100_000)));
    let lines = five_modules.lines().count() * 340_000_000 / five_modules.len();
    assert!((6_100_000..6_300_000).contains(&lines), "{lines}");
    assert!(five_modules.lines().all(|line| line.len() < 80));
}

#[test]
fn the_default_corpora_are_generated_once_and_pass_two_megabytes() {
    let (manifest, cache) = (Manifest::built_in(), tempfile::tempdir().unwrap());
    assert_eq!(defaults(&manifest), ["dc-small", "yosys-small"]);
    for name in defaults(&manifest) {
        let first = manifest.get(name).unwrap().prepare(cache.path()).unwrap();
        assert!(fs::metadata(&first.files[0]).unwrap().len() > 2 << 20);
        let modified = || fs::metadata(&first.files[0]).unwrap().modified().unwrap();
        let written = modified();
        let second = manifest.get(name).unwrap().prepare(cache.path()).unwrap();
        assert_eq!((modified(), &second.files), (written, &first.files));
        assert_eq!(first.counts, second.counts);
    }
    let is_folder = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().path().is_dir();
    assert!(!fs::read_dir(cache.path()).unwrap().any(is_folder), "no draft is left");
}

#[test]
fn a_damaged_netlist_in_the_cache_is_reported_once_and_then_made_again() {
    let (entry, cache) = (entry("size = '30kB'").unwrap(), tempfile::tempdir().unwrap());
    let file = entry.prepare(cache.path()).unwrap().files.remove(0);
    let whole = fs::read(&file).unwrap();
    fs::write(&file, &whole[..9000]).unwrap();
    let error = entry.prepare(cache.path()).unwrap_err();
    assert!(error.to_string().contains("cut short"), "{error}");
    entry.prepare(cache.path()).unwrap();
    assert_eq!(fs::read(&file).unwrap(), whole);
}

#[test]
fn files_and_globs_make_one_design_from_the_manifests_folder() {
    let folder = tempfile::Builder::new().prefix("chip [v2]").tempdir().unwrap();
    let [a, b, top] = ["a.v", "b.v", "top[1].v"].map(|name| folder.path().join(name));
    for file in [&a, &b, &top] {
        fs::write(file, "").unwrap();
    }
    let manifest = manifest_with("files = ['top[1].v', '*.v']\ndefault = true", folder.path());
    assert_eq!(manifest.get("mine").unwrap().prepare(folder.path()).unwrap().files, [top, a, b]);
    assert_eq!(defaults(&manifest), ["mine"]);

    let manifest = manifest_with("files = ['*.vg']", folder.path());
    let error = manifest.get("mine").unwrap().prepare(folder.path()).unwrap_err();
    assert!(error.to_string().starts_with("corpus `mine`: no file matches"), "{error}");
}

#[test]
fn a_contradictory_entry_is_refused() {
    for (keys, message) in [
        ("", "exactly one of"),
        ("size = '1MB'\ninstances = 5", "exactly one of"),
        ("size = 'big'", "not a size"),
        ("files = []", "is empty"),
        ("files = ['a.v']\nflat = true", "for generated corpora"),
        ("size = '1MB'\nstile = 'dc'", "unknown field `stile`"),
    ] {
        let error = entry(keys).unwrap_err().to_string();
        assert!(error.contains(message), "{keys}: {error}");
    }
}
