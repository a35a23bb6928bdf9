//! Each page in `pages/hard/` has one trait that trips browser automation.

use wellworn_tests::{Agent, hard_pages};

#[test]
fn every_hard_page_gives_its_result_or_is_refused() {
    hard_pages::each_gives_its_result_or_is_refused(&Agent::start);
}
