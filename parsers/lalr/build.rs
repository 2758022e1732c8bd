//! Builds the LALR(1) tables from `src/grammar.lalrpop`.

#[allow(unsafe_code)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    // lalrpop ignores `#[LALR]` and builds lane-table LR(1) unless this variable says otherwise. It
    // has no setting for it, and Cargo's configuration would not travel with the crate.
    // SAFETY: the build script has no other thread that could be reading the environment.
    unsafe { std::env::set_var("LALRPOP_LANE_TABLE", "disabled") };
    lalrpop::Configuration::new().use_cargo_dir_conventions().emit_rerun_directives(true).process()
}
