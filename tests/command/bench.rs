//! `wellworn bench`, counted at the server.

use serde_json::{Value, json};
use wellworn_tests::{Site, shop, tokens};

use crate::shell::Shell;

fn with_script(steps: &[Value]) -> Shell {
    let shell = Shell::new();
    shell.write("script.json", json!({"steps": steps}).to_string());
    shell
}

fn ordering(site: &Site) -> Shell {
    let mut steps = shop::steps(site, "${ARG:item}");
    steps[3]["expect"] = json!([{"assert": "network", "method": "POST", "url": "**/order"}]);
    with_script(&steps)
}

#[test]
fn a_script_that_reads_is_measured_over_every_round() {
    let site = shop::open(|_| ());
    let steps = &shop::steps(&site, "hinge")[..3];
    let shell = with_script(steps);
    let figures = shell.json(&["bench", "script.json", "--rounds", "3"]);
    assert_eq!((site.hits("/review"), &figures["rounds"], &figures["calls"]), (3, &json!(3), &json!(1)));

    let call = json!({"name": "run_script", "arguments": {"script": {"steps": steps}, "args": {}}});
    assert_eq!(figures["tokens"]["call"], tokens(&call.to_string()));
    assert_eq!(figures["tokens"]["result"], tokens(shell.run(&["run", "script.json"]).out.trim_end()));
    let [low, median, high] = ["low", "median", "high"].map(|key| figures["ms"][key].as_f64().unwrap());
    assert!(0.0 < low && low <= median && median <= high, "{figures}");
    for figure in [&figures["roundTrips"]["low"], &figures["coldStartMs"], &figures["memoryMb"]] {
        assert!(figure.as_f64().unwrap() >= 3.0, "{figures}");
    }
    assert_eq!(figures["steps"][2]["tool"], "click");
    assert!(figures["text"].as_str().unwrap().contains("has no checks"), "{figures}");
}

#[test]
fn a_write_is_repeated_only_on_request() {
    let site = shop::open(|_| ());
    let shell = ordering(&site);
    let once = shell.run(&["bench", "script.json", "--arg", "item=hinge"]);
    assert_eq!((once.status, site.hits("/order")), (0, 1), "{once:?}");
    assert!(
        once.out.contains("Step 3 wrote, so round 1 was the last") && once.out.contains("--repeat-writes")
    );

    let figures =
        shell.json(&["bench", "script.json", "--rounds=2", "--arg=item=latch{round}", "--repeat-writes"]);
    assert_eq!(["latch1", "latch2"].map(|item| shop::orders(&site, item)), [1, 1]);
    assert_eq!((site.hits("/order"), &figures["notes"]), (3, &json!([])));
}

#[test]
fn a_run_that_fails_gives_its_report_and_no_figures() {
    let site = shop::open(|_| ());
    let mut steps = shop::steps(&site, "hinge");
    steps[2]["expect"] = json!([{"assert": "network", "url": "**/elsewhere"}]);
    steps[2]["params"]["timeoutMs"] = 2000.into();
    let ran = with_script(&steps).run(&["bench", "script.json", "--repeat-writes"]);
    assert_eq!((ran.status, site.hits("/order")), (1, 0), "{ran:?}");
    assert!(ran.err.contains("Round 1 of 10 failed") && ran.out.contains("halted"), "{ran:?}");
}

#[test]
fn bad_input_runs_nothing() {
    let site = shop::open(|_| ());
    let shell = ordering(&site);
    shell.write("broken.json", "{\"steps\": 3}");
    for (args, said) in [
        (&["script.json"][..], "item"),
        (&["script.json", "--arg=item=a", "--rounds=0"], "--rounds"),
        (&["broken.json"], "broken.json"),
        (&["absent.json"], "absent.json"),
    ] {
        let ran = shell.run(&[&["bench"], args].concat());
        assert!(ran.status == 2 && ran.err.contains(said), "{ran:?}");
    }
    assert!(site.requests().is_empty());
}
