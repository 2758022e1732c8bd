//! Public corpora, file lists and the survey. No test names a corpus at its real address.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::{fs, thread};

use gatebench_corpora::Public;

use crate::support::{Exits, Folder, NETLIST, Output, stdout};

/// Serves [`NETLIST`] at `/top.v` and another text at `/changed.v`, on loopback.
fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let (status, body) = match request[0].split(' ').nth(1) {
                Some("/top.v") => (200, NETLIST),
                Some("/changed.v") => (200, "module other; endmodule"),
                Some("/dropped.v") => continue,
                _ => (404, ""),
            };
            write!(stream, "HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n{body}", body.len())
                .unwrap();
        }
    });
    address
}

/// A folder whose configuration names `top.v` as the public corpus `mine`.
fn with_public(url: &str) -> Folder {
    let folder = Folder::new();
    let sha256 = Public::checksum(&folder.path("top.v")).unwrap();
    folder
        .write("c.toml", format!("[[corpus]]\nname = 'mine'\nurl = '{url}'\nsha256 = '{sha256}'"));
    folder
}

fn command(folder: &Folder, args: &str) -> Command {
    let mut command = folder.command(&format!("{args} --config c.toml"));
    command.env("GATEBENCH_HOME", folder.path("home")).env("no_proxy", "*");
    command
}

const RUN: &str = "run mine --tools hand --runs 1 --no-profile --out out";

#[test]
#[ignore = "needs curl"]
fn a_download_is_checked_and_kept() {
    let server = serve();
    let folder = with_public(&format!("{server}/top.v"));
    command(&folder, "setup --corpora mine").exits(0);
    command(&folder, RUN).exits(0);
    assert_eq!(folder.results()["corpora"][0]["counts"]["instances"], 3);

    for (url, cause) in [
        (format!("{server}/changed.v"), "its SHA-256 is "),
        (format!("{server}/gone.v"), "404"),
        (format!("{server}/dropped.v"), "--corpora-from"),
    ] {
        let folder = with_public(&url);
        command(&folder, "setup --corpora mine").exits(1).tells("corpus `mine`").tells(cause);
        assert_eq!(fs::read_dir(folder.path("home/corpora")).unwrap().count(), 0);
    }
}

#[test]
fn a_folder_stands_in_for_the_network_by_checksum() {
    let folder = with_public(&format!("{}/top.v", serve()));
    command(&folder, RUN).exits(1).tells("not in the cache").tells("--corpora-from");

    folder.write("kept/mine.v", NETLIST.replace("u1", "u9"));
    let ran = command(&folder, "setup --corpora-from kept").exits(1);
    ran.tells("kept/mine.v is not corpus `mine`: its SHA-256");

    folder.write("kept/deep/any name", NETLIST);
    command(&folder, "setup --corpora-from kept").exits(0).tells("warning").tells("aes_cipher_top");
    command(&folder, RUN).exits(0);

    let cached = fs::read_dir(folder.path("home/corpora")).unwrap().next().unwrap().unwrap();
    fs::write(cached.path().join("top.v"), &NETLIST[..40]).unwrap();
    command(&folder, RUN).exits(1).tells("not in the cache");
}

#[test]
fn a_file_list_is_one_design_with_its_macros_and_libraries() {
    let folder = Folder::new();
    folder.write("rtl/top.v", NETLIST.replace("NAND2", "`GATE"));
    folder.write("rtl/more.v", "module more; top t (); endmodule");
    folder.write("cells/NOR2.v", "module NOR2 (A, B, Y); input A, B; output Y; endmodule");
    folder.write("soc.f", "+define+GATE=NOR2\n-y cells\nrtl/top.v\nrtl/more.v\n");
    folder.run("-f soc.f --tools hand --runs 1").exits(0);
    let [row] = &folder.rows()[..] else { panic!("a list replaces the default corpora") };
    assert!(row["corpus"] == "soc.f" && row["checked"] == "pins", "{row}");
    assert_eq!(folder.results()["corpora"][0]["counts"]["modules"], 3);
}

#[test]
fn the_survey_gives_figures_per_instance() {
    let table = stdout(&Folder::new().command("survey top.v").exits(0));
    let figures: Vec<&str> = table.lines().last().unwrap().split_whitespace().collect();
    // Seven pins and five nets, whose names have seven letters, on three instances.
    assert_eq!(figures[6..9], ["2.33", "1.67", "1.40"], "{table}");
}
