//! Managing flows from a shell.

use serde_json::json;
use wellworn_tests::shop;

use crate::shell::Shell;

#[test]
fn a_flow_is_compiled_moved_approved_counted_rejected_and_removed() {
    let (site, author, other) = (shop::open(|_| ()), Shell::new(), Shell::new());
    author.write(
        "order.json",
        json!({"name": "order a part", "steps": shop::steps(&site, "hinge")}).to_string(),
    );
    assert_eq!(author.run(&["run", "order.json", "--no-record"]).status, 0);
    assert_eq!(author.run(&["flows", "compile"]).out, "no new recordings\n");
    assert_eq!(author.run(&["run", "order.json"]).status, 0);
    let offer = author.json(&["flows", "compile", "--arg", "part=hinge"])["flows"][0].take();
    assert_eq!(
        offer["invocation"]["params"],
        json!({"name": "order-a-part", "args": {"part": "<REQUIRED: string>"}})
    );

    let exported = author.run(&["flows", "export", "order-a-part"]).out;
    assert_eq!(author.run(&["flows", "export", "order-a-part", "--json"]).out, exported);
    other.write("flow.json", format!("\u{feff}{}", exported.replace('\n', "\r\n")));
    assert!(other.run(&["flows", "import", "flow.json"]).out.contains("wellworn flows approve order-a-part"));
    let asked = other.answer(&["flows", "approve", "order-a-part"], "y");
    assert!(asked.status == 0 && asked.err.contains(r#"click text "Order" [writes]"#), "{asked:?}");
    assert_eq!(other.run(&["flows", "run", "order-a-part", "--arg", "part=latch"]).status, 0);
    assert_eq!(shop::orders(&site, "latch"), 1);
    let stats = other.json(&["stats"]);
    assert_eq!(
        [&stats["replays"], &stats["cleanRate"], &stats["callsSaved"]],
        [&json!(1), &json!(1.0), &json!(4)]
    );

    assert_eq!(other.run(&["flows", "reject", "order-a-part"]).out, "rejected order-a-part\n");
    assert_eq!(other.run(&["flows", "import", "flow.json"]).status, 1);
    assert_eq!(other.run(&["flows", "remove", "order-a-part"]).status, 0);
    assert_eq!(other.run(&["flows", "export", "order-a-part"]).status, 2);
    assert_eq!(other.run(&["flows", "import", "flow.json"]).status, 0);
}
