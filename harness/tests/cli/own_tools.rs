//! Tools that users describe in TOML.

use crate::support::{Exits, Folder, Output};

#[test]
fn a_name_and_a_command_are_enough_and_memory_has_no_floor() {
    let folder = Folder::new();
    folder.write("tools.toml", "[[tool]]\nname = 'nothing'\ncommand = ['true', '{input}']");
    folder.run("top.v --tools nothing --runs 2").exits(0);
    let row = folder.row("nothing");
    assert_eq!((&row["status"], &row["unverified"]), (&"ok".into(), &true.into()));
    let sample = &row["samples"][1];
    assert_eq!(sample["seconds"], sample["wall_seconds"]);
    assert!((100_000..5_000_000).contains(&sample["peak_rss_bytes"].as_u64().unwrap()), "{row}");
}

#[test]
fn its_own_time_and_version_are_used_and_its_counts_checked_where_comparable() {
    let folder = Folder::new();
    folder.write("gates.v", "module m (a, y); input a; output y; not (y, a); endmodule");
    let answer = r#"echo 'gatebench-result {"seconds": 0.00001, "counts": {"instances": 3}}'"#;
    let keys = "version = ['echo', 'mine 1.2']\ncounts.instances.unless = ['gates']";
    folder.add_tool("mine", answer, keys);
    folder.run("top.v gates.v --tools mine --runs 1").exits(0);
    let [plain, gates] = &folder.rows()[..] else { panic!("two corpora make two rows") };
    assert_eq!(plain["samples"][0]["seconds"], 0.00001);
    assert!(plain["status"] == "ok" && plain["unverified"].is_null(), "{plain}");
    assert!(gates["status"] == "ok" && gates["unverified"] == true, "{gates}");
    assert_eq!(folder.results()["tools"][0]["version"], "mine 1.2");
}

#[test]
fn what_a_tool_writes_is_read_back() {
    let folder = Folder::new();
    let copy = "['cp', '{input}', '{output}']";
    folder.add_tool("mine", "", &format!("write = {copy}\nedit = {copy}"));
    folder.run("top.v --tools mine --runs 1 --workloads write,edit").exits(0);
    let [write, edit] = &folder.rows()[..] else { panic!("two workloads make two rows") };
    assert!(write["status"] == "ok" && write["unverified"].is_null(), "{write}");
    assert!(edit["cause"].as_str().unwrap().contains("u1 in top was added"), "{edit}");
}

#[test]
fn tools_take_turns_after_a_warm_up() {
    let folder = Folder::new();
    folder.add_tool("a", "printf a >> order", "");
    folder.add_tool("b", "printf b >> order", "");
    folder.run("top.v --tools a,b --runs 3").exits(0);
    let order = folder.read("order");
    let rounds: Vec<&[u8]> =
        order.strip_prefix("aabb").expect(&order).as_bytes().chunks(2).collect();
    assert!(rounds.len() == 2 && rounds.iter().all(|round| round[0] != round[1]), "{order}");
}

#[test]
fn slips_get_suggestions() {
    let folder = Folder::new();
    folder.run("top.v --tools yosis").exits(2).tells("Did you mean `yosys`?");
    folder.run("dc-smal --tools hand").exits(1).tells("Did you mean `dc-small`?");
    folder.add_tool("mine", "", "verison = ['true']");
    folder.run("top.v").exits(1).tells("tools.toml:4:1").tells("Did you mean `version`?");
    assert!(!folder.path("out").exists());
}
