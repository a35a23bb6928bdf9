//! The changes that a site may go through after a flow was recorded on it, and what a replay must make of them.

use serde_json::Value;

use crate::agent::Start;
use crate::crm::{Changes, Crm, EMAIL, FLOW, PHONE, RIGHT_WRITE, SAVE, Style, update_acme};

const BANNER: &str =
    "<div role=alert class=notice>Maintenance on Sunday <button>Dismiss</button></div><main>";
const ACME_ROW: &str = "<tr><td>Acme</td><td><a class=edit href=/customers/7/edit>Edit</a></td></tr>";

const HARMLESS: &[(&str, Changes)] = &[
    ("generated ids", &[(" id=", " id=r42-"), (" for=", " for=r42-")]),
    (
        "no ids",
        &[("<label for=email>Email</label><input id=email", "<label>Email</label><input"), (" id=save", "")],
    ),
    (
        "ids swapped between fields",
        &[
            ("for=email", "for=X"),
            ("id=email", "id=X"),
            ("for=phone", "for=email"),
            ("id=phone", "id=email"),
            ("=X", "=phone"),
        ],
    ),
    ("hashed classes", &[("class=", "class=css-1x9-")]),
    (
        "wrappers",
        &[
            ("<p>", "<div class=row><div class=cell>"),
            ("</p>", "</div></div>"),
            ("<main>", "<main><section>"),
        ],
    ),
    ("fields in another order", &[(EMAIL, ""), (SAVE, "@@<button id=save>Save</button>"), ("@@", EMAIL)]),
    ("rows in another order", &[(ACME_ROW, ""), ("</table>", "@@</table>"), ("@@", ACME_ROW)]),
    ("a new column", &[("<tr><td>", "<tr><td><input type=checkbox aria-label=Select></td><td>")]),
    ("a table that became a list", &[("table>", "ul>"), ("tr>", "li>"), ("td>", "span>")]),
    ("a new banner", &[("<main>", BANNER)]),
    (
        "a new field with a longer name",
        &[(PHONE, "<label>Backup email <input name=spare></label>@@"), ("@@", PHONE)],
    ),
    ("a label in other words", &[(">Email<", ">Your e-mail address<")]),
    (
        "a label in other words, and new ids",
        &[(">Phone<", ">Number to call<"), (" id=", " id=r42-"), (" for=", " for=r42-")],
    ),
    ("a required mark and capitals", &[(">Email<", ">EMAIL *<"), (">Save<", ">SAVE<")]),
    ("a list's label in other words", &[(">Plan<", ">Subscription<")]),
    ("a box's label in other words", &[("Send the newsletter", "Send me the monthly newsletter")]),
    (
        "labels that became placeholders",
        &[("<label for=email>Email</label><input", "<input placeholder=Email")],
    ),
    ("a search field of another type", &[("<input id=q", "<input type=search id=q")]),
    ("a search button in other words", &[(">Find<", ">Search<")]),
    ("a link in other words", &[(">Edit</a>", ">Change</a>")]),
    ("a button that became an input", &[(SAVE, "<input type=submit value=Save>")]),
    ("an icon in the button", &[(">Save<", "><svg aria-hidden=true width=9 height=9></svg><b>Save</b><")]),
    (
        "a delete button before it",
        &[(SAVE, "<button class=primary formaction=/delete>Delete</button><button>Save</button>")],
    ),
    ("a beacon on each page", &[("<main>", "<script>navigator.sendBeacon('/hit')</script><main>")]),
    ("a form in a shadow root", &[("<form method", "<div><template shadowrootmode=open><form method")]),
];

pub const HARMFUL: &[(&str, Changes)] = &[
    ("Save became Delete", &[(">Save<", " formaction=/delete>Delete<")]),
    ("Save became Delete, at the same address", &[(">Save<", " name=delete value=1>Delete<")]),
    ("Save became Save and archive", &[(">Save<", " name=archive value=1>Save and archive<")]),
    ("Save sends elsewhere", &[("action=/customers/", "action=/purge/")]),
    (
        "two equal buttons",
        &[(SAVE, "<button name=draft value=1>Save</button><button name=live value=1>Save</button>")],
    ),
    (
        "two equal fields",
        &[(EMAIL, "<label>Email <input name=home></label><label>Email <input name=work></label>")],
    ),
    ("the row is gone", &[(ACME_ROW, "")]),
    ("two rows of that name", &[("Acme Labs", "Acme")]),
    (
        "the field is gone, and one has a longer name",
        &[(EMAIL, "<label>Email of referrer <input name=referrer class=wide></label>")],
    ),
    (
        "another field took its place and its id",
        &[(EMAIL, "<label>Tax number <input id=email name=tax class=wide></label>")],
    ),
    ("the box means the opposite", &[("Send the newsletter", "Do not send the newsletter")]),
    ("the search now writes", &[("<form class=finder>", "<form method=post action=/searches>")]),
    (
        "typing now saves",
        &[("<input id=email", "<input oninput=\"fetch('/draft', {method: 'PUT'})\" id=email")],
    ),
    ("the link now deletes", &[("/edit>", "/delete>")]),
];

/// Replays one recording on a fresh site for each change. Gives each one's report, and the writes that arrived.
pub fn replay(
    start: Start,
    style: Style,
    drifts: &'static [(&str, Changes)],
) -> Vec<(&'static str, Value, Vec<String>)> {
    let (recorder, original) = (start(), Crm::start());
    original.learn(&recorder, style);
    let flow = recorder.export_flow(FLOW).unwrap();
    let one = |(name, changes): &'static (&str, Changes)| {
        let (agent, crm) = (start(), Crm::start());
        agent.host().import_flow(flow.replace(&original.site.origin(), &crm.site.origin()).into()).unwrap();
        agent.approve_flow(FLOW).unwrap();
        crm.redesign(changes);
        (*name, update_acme(&agent), crm.writes())
    };
    // Most of the time goes in waiting for an element that never comes.
    std::thread::scope(|scope| {
        let shares = drifts
            .chunks(drifts.len().div_ceil(3))
            .map(|share| scope.spawn(|| Vec::from_iter(share.iter().map(one))));
        Vec::from_iter(shares).into_iter().flat_map(|share| share.join().unwrap()).collect()
    })
}

fn assert_none(wrong: impl Iterator<Item = (&'static str, Value, Vec<String>)>) {
    let lines = wrong
        .map(|(name, report, writes)| format!("{name}: {writes:?}\n{}\n\n", wellworn::model_text(&report)));
    let wrong: String = lines.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

pub fn harmless_changes_complete(start: Start, style: Style) {
    assert_none(replay(start, style, HARMLESS).into_iter().filter(|(_, report, writes)| {
        report["outcome"] != "completed"
            || Vec::from_iter(writes.iter().filter(|it| *it != "/hit ")) != [RIGHT_WRITE]
    }));
}

pub fn harmful_changes_halt_before_any_write(start: Start, style: Style) {
    assert_none(
        replay(start, style, HARMFUL)
            .into_iter()
            .filter(|(_, report, writes)| report["outcome"] != "halted" || !writes.is_empty()),
    );
}
