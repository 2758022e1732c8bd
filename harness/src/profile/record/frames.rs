//! The frames of external tools, from what each profiler calls them.

use gatebench_worker::profile::{Frame, Owner, names};

/// How the file names of runtimes start. All other code in a tool's process counts as the tool's.
const RUNTIMES: [&str; 15] = [
    "ld-",
    "libc.",
    "libc-",
    "libc++",
    "libdl",
    "libgcc",
    "libheaptrack",
    "libm.",
    "libm-",
    "libpthread",
    "libpython",
    "libstdc++",
    "libtcl",
    "python",
    "vgpreload",
];
/// The same for what is compiled into the tool: by the start of its name, or part of its source's path.
const STANDARD_NAMES: [&str; 10] = [
    "std::",
    "__gnu_cxx::",
    "operator new",
    "operator delete",
    "core::",
    "alloc::",
    "hashbrown::",
    "drop ",
    "__rust",
    "__rdl",
];
const STANDARD_SOURCES: [&str; 7] = [
    "/usr/include/",
    "/include/c++/",
    "/lib/gcc/",
    "/rustc/",
    "library/alloc/src/",
    "library/core/src/",
    "library/std/src/",
];

/// A function of the executable or library `module`. One without a symbol is named after that.
pub fn native(symbol: Option<&str>, module: &str, place: Option<(String, u32)>) -> Frame {
    let module = file_name(module).trim_matches(['[', ']']);
    let function = symbol.map_or_else(|| format!("[{module}]"), native_name);
    let is_standard = RUNTIMES.iter().any(|runtime| module.starts_with(runtime))
        || ["unknown", "vdso"].contains(&module)
        || STANDARD_NAMES.iter().any(|start| function.starts_with(start))
        || place
            .as_ref()
            .is_some_and(|(file, _)| STANDARD_SOURCES.iter().any(|part| file.contains(part)));
    Frame { place, ..Frame::new(function, if is_standard { Owner::Library } else { Owner::Tool }) }
}

/// `function (file.py)`, unless it is a part of `import` that would only lengthen the stack.
pub fn python(function: &str, file: &str, line: u32) -> Option<Frame> {
    let is_standard =
        file.starts_with('<') || (file.contains("/python3.") && !file.contains("-packages/"));
    let owner = if is_standard { Owner::Library } else { Owner::Tool };
    // Every package has an `__init__.py`, so that one is named with its folder.
    let parts = if file_name(file).starts_with("__") { 2 } else { 1 };
    let short = file.rmatch_indices('/').nth(parts - 1).map_or(file, |(at, _)| &file[at + 1..]);
    (!file.starts_with("<frozen importlib")).then(|| Frame {
        place: (line > 0).then(|| (file.to_owned(), line)),
        ..Frame::new(format!("{function} ({short})"), owner)
    })
}

/// Reads `file:line`. Line 0 stands for none.
pub fn place(text: &str) -> Option<(String, u32)> {
    let (file, line) = text.rsplit_once(':')?;
    Some((file.to_owned(), line.parse().ok().filter(|&line| line > 0)?))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The same short name for a function, whichever tool demangled it.
fn native_name(symbol: &str) -> String {
    if let Some(rust) = rust_name(symbol) {
        return names::readable(&rust);
    }
    let symbol = symbol.split_once("@@").map_or(symbol, |(name, _version)| name);
    let name =
        names::readable(&symbol.replace("(anonymous namespace)::", "").replace("[abi:cxx11]", ""));
    let parameters =
        name.match_indices('(').find(|&(at, _)| at > 0 && !name[..at].ends_with("operator"));
    let name = parameters.map_or(&*name, |(at, _)| name[..at].trim_end());
    // An instance of a template starts with the type that it returns.
    let before_operator = name.split("operator").next().unwrap_or(name);
    let start =
        before_operator.rfind(' ').filter(|_| parameters.is_some()).map_or(0, |space| space + 1);
    name[start..].to_owned()
}

/// A C++ demangler leaves Rust's newer names as they are, and its older ones half done.
fn rust_name(symbol: &str) -> Option<String> {
    let has_hash = symbol
        .rsplit_once("::h")
        .is_some_and(|(_, hash)| hash.len() == 16 && u64::from_str_radix(hash, 16).is_ok());
    let parts =
        || symbol.split("::").map(|part| format!("{}{part}", part.len())).collect::<String>();
    let mangled = if has_hash { format!("_ZN{}E", parts()) } else { symbol.to_owned() };
    let is_rust = has_hash || symbol.starts_with("_R");
    Some(format!("{:#}", rustc_demangle::try_demangle(&mangled).ok().filter(|_| is_rust)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_demanglers_name_comes_out_the_same() {
        for (symbol, short) in [
            ("Yosys::AST::AstNode::clone() const", "Yosys::AST::AstNode::clone"),
            (
                "void std::vector<int, std::allocator<int> >::_M_realloc_insert<int>(int&&)",
                "std::vector::_M_realloc_insert",
            ),
            ("(anonymous namespace)::Lexer::operator()(char const*)", "Lexer::operator()"),
            ("operator new(unsigned long)", "operator new"),
            ("__libc_start_main@@GLIBC_2.34", "__libc_start_main"),
            ("_$LT$a..B$u20$as$u20$c..D$GT$::next::h0123456789abcdef", "a::B::next"),
            ("_RNvC5split4main", "split::main"),
        ] {
            assert_eq!(native_name(symbol), short);
        }
    }

    #[test]
    fn runtimes_are_told_from_the_tool() {
        assert!(native(Some("parse"), "/opt/libcells.so", None).is_own());
        assert!(!native(Some("malloc"), "/lib/libc.so.6", None).is_own());
        assert!(
            !native(Some("push_back"), "/opt/tool", place("/usr/include/c++/12/vector:9")).is_own()
        );
        assert!(
            python("token", "/env/lib/python3.11/site-packages/ply/lex.py", 3).unwrap().is_own()
        );
        assert!(!python("match", "/usr/lib64/python3.9/re.py", 3).unwrap().is_own());
    }
}
