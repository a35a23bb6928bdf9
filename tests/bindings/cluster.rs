//! The example that spreads rows over Ray's workers.

use std::process::Command;

use wellworn_tests::root;

use crate::languages::{output, python};

/// Runs its arguments where loopback is the only network, and ends whatever they leave behind.
fn isolated() -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]);
    command.args(["sh", "-ec", "PATH=$PATH:/usr/sbin ip link set lo up; \"$@\"", "sh"]);
    command
}

#[test]
fn a_killed_ray_worker_repeats_no_write() {
    let can_isolate = isolated().arg("true").output().is_ok_and(|ran| ran.status.success());
    let mut command = if can_isolate { isolated() } else { Command::new("env") };
    command.arg(root().join(".venv/cluster/bin/python"));
    command.args(["-m", "unittest", "discover", "-s"]).arg(root().join("tests/bindings/cluster"));
    command.envs(can_isolate.then_some(("ISOLATED", "1")));
    // Ray's many processes would each compile it afresh.
    command.env_remove("PYTHONDONTWRITEBYTECODE");
    output(command.env("PYTHONPATH", python().get_current_dir().unwrap()));
}
