//! Whether the process that began a run is still there.

#[cfg(windows)]
pub(crate) use is_listed as is_alive;

/// Where that cannot be told, it may be.
#[cfg(not(windows))]
pub(crate) fn is_alive(process: u32) -> bool {
    // In a container with no init, nothing ever reaps a killed process whose parent has left.
    let status = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    let is_zombie = status.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with('Z'));
    let process = i32::try_from(process).ok().filter(|_| !is_zombie).and_then(rustix::process::Pid::from_raw);
    process.is_some_and(|process| rustix::process::test_kill_process(process) != Err(rustix::io::Errno::SRCH))
}

/// Windows has no signal to try.
#[cfg(any(test, windows))]
pub(crate) fn is_listed(process: u32) -> bool {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

    let (mut system, process) = (System::new(), Pid::from_u32(process));
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[process]),
        true,
        ProcessRefreshKind::nothing(),
    );
    system.process(process).is_some()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn each_platforms_way_tells_a_living_process_from_one_that_has_ended() {
        let mut child = std::process::Command::new("true").spawn().unwrap();
        child.wait().unwrap();
        for is_there in [is_alive, is_listed] {
            assert!(is_there(std::process::id()) && !is_there(child.id()));
        }
    }
}
