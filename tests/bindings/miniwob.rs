//! MiniWoB++, played by the solvers in `tests/miniwob/`.

use wellworn_tests::root;

use crate::languages::{output, python};

/// `scripts/miniwob` passes its arguments in `WELLWORN_MINIWOB`. Without it, each solver and flow plays one seed.
#[test]
fn solvers_and_flows_win_their_episodes() {
    let mut command = python();
    command.arg("-B").arg(root().join("tests/miniwob/run.py"));
    match std::env::var("WELLWORN_MINIWOB") {
        Ok(arguments) => assert!(command.args(arguments.split_whitespace()).status().unwrap().success()),
        Err(_) => drop(output(command.args(["--seeds", "1", "--replays", "1"]))),
    }
}
