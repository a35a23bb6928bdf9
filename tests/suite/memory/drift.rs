//! A flow is recorded, the site changes, and the server says what the replay did.

use wellworn_tests::Agent;
use wellworn_tests::crm::{Changes, RIGHT_WRITE, Style};
use wellworn_tests::drift::{harmful_changes_halt_before_any_write, harmless_changes_complete, replay};

#[test]
fn harmless_changes_complete_for_a_task_done_by_refs() {
    harmless_changes_complete(&Agent::start, Style::Refs);
}

#[test]
fn harmless_changes_complete_for_a_task_done_by_selectors() {
    harmless_changes_complete(&Agent::start, Style::Selectors);
}

#[test]
fn harmful_changes_halt_before_any_write_for_a_task_done_by_refs() {
    harmful_changes_halt_before_any_write(&Agent::start, Style::Refs);
}

#[test]
fn harmful_changes_halt_before_any_write_for_a_task_done_by_selectors() {
    harmful_changes_halt_before_any_write(&Agent::start, Style::Selectors);
}

#[test]
fn a_write_that_a_page_now_sends_as_it_loads_is_stopped_and_named() {
    const LOCKING: Changes = &[("<h1>Edit", "<script>fetch('/lock', {method: 'POST'})</script><h1>Edit")];
    let (_, report, writes) =
        replay(&Agent::start, Style::Refs, &[("opening the form now writes", LOCKING)]).remove(0);
    assert_eq!(
        (&report["outcome"], writes),
        (&"completed_with_warnings".into(), vec![RIGHT_WRITE.to_owned()])
    );
    assert!(report["warnings"][0].as_str().unwrap().contains("/lock"), "{report:#}");
}
