use std::process::ExitCode;

fn main() -> ExitCode {
    wellworn_cli::main(std::env::args_os()).into()
}
