//! The `replan` program.

fn main() -> std::process::ExitCode {
    replan::cli::main()
}
