//! Asks yosys whether the original and the written netlist are the same design.
//!
//! yosys runs in a scratch folder, on copies and links with names of our own. So no path or macro
//! of the user's is ever a part of its script.

use std::fmt::Write;
use std::fs;
use std::io::Read;
use std::os::unix::fs::symlink;
use std::path::{self, Path};

use anyhow::Result;
use bstr::{ByteSlice, ByteVec};
use gatebench_netlist::{Netlist, Style};

use super::{Conclusion, Rereadable};
use crate::process::{Failure, Invocation, run_checked};
use crate::store::Limits;
use crate::support::home;
use crate::tools::{Tool, Toolbox, python};

/// Without these flags, yosys defines `SYNTHESIS` and does not write modules that are empty.
const READ: &str = "read_verilog -nosynthesis -noblackbox";
/// yosys names cells after their file and line, and keeps both in attributes.
const FORGET_PLACES: &str =
    "proc\nrename -enumerate\nattrmap -remove src\nattrmap -modattr -remove src";
const RUN_IN_PYOSYS: &str = "from pyosys import libyosys; libyosys.run_pass('script check.ys')";

/// Takes the netlist, so that its memory is free before yosys needs far more.
pub fn check(subject: &Rereadable, netlist: Netlist, limits: &Limits) -> Result<Conclusion> {
    let tool = Toolbox::load(None)?.get("yosys")?;
    if let Some(missing) = tool.missing() {
        return Ok(Conclusion::NotMade(format!("yosys is {}", missing.cause)));
    }
    let scratch = home::scratch_folder()?;
    let folder = scratch.path();
    let mut written = Vec::new();
    netlist.write(&mut written, Style::Compact, subject.design.options.threads)?;
    drop(netlist);
    fs::write(folder.join("written.v"), as_we_read_it(written))?;
    let reads = stage_original(subject, folder)?;
    let failure = |dialect: &str| -> Result<Option<Failure>> {
        let read_original: String =
            reads.iter().map(|arguments| format!("{READ}{dialect}{arguments}\n")).collect();
        let script = format!(
            "{read_original}{FORGET_PLACES}\nwrite_verilog original.out\n\
             design -reset\ntee -q -o halfway log done\n\
             {READ}{dialect} written.v\n{FORGET_PLACES}\nwrite_verilog written.out\n"
        );
        fs::write(folder.join("check.ys"), script)?;
        Ok(run_checked(&invocation(&tool, folder), limits)?.err())
    };
    let read_the_original = || folder.join("halfway").exists();
    // SystemVerilog comes second, since it reserves words that a netlist may use as names.
    let failure = match failure("")? {
        Some(first) if !first.status.is_a_limit() && !read_the_original() => {
            failure(" -sv")?.map(|second| if read_the_original() { second } else { first })
        }
        other => other,
    };
    Ok(match failure {
        None => {
            compare(&fs::read(folder.join("original.out"))?, &fs::read(folder.join("written.out"))?)
        }
        Some(failure) if failure.status.is_a_limit() => {
            Conclusion::NotMade(format!("yosys was stopped: {}", failure.cause))
        }
        Some(Failure { cause, .. }) if read_the_original() => Conclusion::Failed(format!(
            "yosys reads the original, but not the written netlist: {cause}"
        )),
        Some(Failure { cause, .. }) => {
            Conclusion::NotMade(format!("yosys cannot read the original: {cause}"))
        }
    })
}

fn invocation(tool: &Tool, folder: &Path) -> Invocation {
    let is_pyosys = tool.entry().is_some_and(|entry| entry.command[0] == "{python}");
    let mut invocation = if is_pyosys {
        let python = python::interpreter();
        Invocation::new([python.as_os_str(), "-c".as_ref(), RUN_IN_PYOSYS.as_ref()])
    } else {
        Invocation::new(["yosys", "-q", "-s", "check.ys"])
    };
    invocation.env_remove = python::foreign_settings();
    invocation.folder = Some(folder.to_owned());
    invocation
}

/// Puts the design into `folder`, and gives the arguments of the commands that read it. yosys checks
/// the whole design after each command, so files share one unless they need another include path.
fn stage_original(subject: &Rereadable, folder: &Path) -> Result<Vec<String>> {
    let options = &subject.design.options;
    let defines = options.defines.iter().map(|(name, text)| format!("`define {name} {text}\n"));
    fs::write(folder.join("defines.v"), defines.collect::<String>())?;
    let link = |target: &Path, name: String| -> Result<String> {
        symlink(path::absolute(Path::new(".").join(target))?, folder.join(&name))?;
        Ok(format!(" -I{name}"))
    };
    let mut includes = link(Path::new("."), "working".to_owned())?;
    for (index, target) in options.include_dirs.iter().enumerate() {
        includes += &link(target, format!("include{index}"))?;
    }
    let (mut reads, mut last_beside) = (vec![" defines.v".to_owned()], None);
    for (index, path) in subject.design.files.iter().enumerate() {
        let (text, beside) =
            (as_we_read_it(unpacked(subject, index)?), path.parent().unwrap_or(path));
        if text.contains_str("`include") && last_beside.replace(beside) != Some(beside) {
            reads.push(link(beside, format!("beside{index}"))? + &includes);
        }
        let copy = format!("input{}.v", index + 1);
        fs::write(folder.join(&copy), text)?;
        write!(reads.last_mut().expect("one reads the macros"), " {copy}")?;
    }
    Ok(reads)
}

/// yosys reads only gzip, and not in every build.
fn unpacked(subject: &Rereadable, file: usize) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    subject.open(file)?.read_to_end(&mut text)?;
    Ok(text)
}

/// To us a byte order mark is nothing, and `YOSYS` no macro.
fn as_we_read_it(text: Vec<u8>) -> Vec<u8> {
    let mut text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text).to_vec();
    text.insert_str(0, "`undef YOSYS ");
    text
}

fn compare(original: &[u8], written: &[u8]) -> Conclusion {
    if original == written {
        return Conclusion::Passed(
            "yosys sees the same design in the original and the written netlist".to_owned(),
        );
    }
    let mut module = &b"(none)"[..];
    let mut lines = (original.lines(), written.lines());
    loop {
        let (first, second) = (lines.0.next(), lines.1.next());
        if let Some(header) = first.and_then(|line| line.strip_prefix(b"module ")) {
            module = header.split_str("(").next().unwrap_or(header);
        }
        if first != second || first.is_none() {
            let [first, second] =
                [first, second].map(|line| line.unwrap_or_default().trim_ascii().as_bstr());
            return Conclusion::Failed(format!(
                "in module {}, yosys has {first:?} for the original and {second:?} for the written netlist",
                module.as_bstr()
            ));
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_difference_is_named_with_its_module() {
        let original = "module a(x);\nendmodule\nmodule b(y);\n  wire [1:0] y;\nendmodule\n";
        let conclusion =
            super::compare(original.as_bytes(), original.replace("1:0", "0:1").as_bytes());
        let expected = r#"FAILED: in module b, yosys has "wire [1:0] y;" for the original and "wire [0:1] y;""#;
        assert!(conclusion.to_string().starts_with(expected), "{conclusion}");
    }
}
