//! The host's methods. After adding one, run `scripts/generate`.

#![expect(deprecated, reason = "the typed methods are made of their untyped twins")]

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Method;
use crate::browser::Install;
use crate::error::Result;
use crate::flows::rows::{Rows, Summary};
use crate::flows::{self, Format, Language, Request, Shown, ShownFile, Stats, Sweep};
use crate::macros::Saved;
use crate::model::memory::macros::Macro;
use crate::model::parse::parse;
use crate::model::run::gate::{Gate, GateAnswer};
use crate::model::run::report::Engine;
use crate::model::run::report::Report;
use crate::model::script::arguments::GivenArgs;
use crate::model::script::step::Script;
use crate::model::to_json;
use crate::registry::{Joined, Keys, Pulled, PushOptions, Pushed};
use crate::session::Session;
use crate::session::doctor::Diagnosis;
use crate::session::flows::{FlowList, Imported, bundle};
use crate::session::install::InstalledBrowser;
use crate::session::sites::SiteList;
use crate::steps::schemas;
use crate::steps::{self, RunFilter, RunList, RunState, ShownRun};
use crate::tab::Mock;
use crate::task::{self, Demonstrated, Demonstration};
use crate::toolset::{Reply, ToolFormat, Toolset};
use std::path::Path;

/// Each entry is `fn name(session, parameters…) -> the shape of its result { a Result }`, and starts with
/// `[interrupting]` if it does not wait for the call that is under way.
macro_rules! methods {
    ($(
        $(#[doc = $doc:literal])+
        $([$interrupting:ident])? fn $name:ident($session:tt $(, $(#[$meta:meta])* $param:ident: $kind:ty)* $(,)?)
        -> $shape:ty $body:block
    )+) => {
        pub(super) const METHODS: &[Method] = &[$({
            $(#[doc = $doc])+
            #[derive(Deserialize, JsonSchema)]
            #[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object of parameters")]
            struct Params { $($(#[$meta])* $param: $kind,)* }

            Method {
                name: stringify!($name),
                interrupts: !stringify!($($interrupting)?).is_empty(),
                call: |$session: &Session, params| {
                    let Params { $($param),* } = parse(params).map_err(|error| error.within(stringify!($name)))?;
                    Result::map($body, to_json)
                },
                schemas: schemas::<Params, $shape>,
            }
        }),+];
    };
}

/// A `wait_for_human` step that is on.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Waiting")]
struct Waiting {
    /// What the person should do.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

methods! {
    /// Compile the finished tasks that have not been yet.
    fn compile_flows(
        session,
        /// Values to make arguments of, by the name that each should have.
        args: Option<BTreeMap<String, String>>,
    ) -> Sweep {
        session.compile_flows_with(args.unwrap_or_default())
    }

    /// Every stored flow.
    fn list_flows(session) -> FlowList { session.list_flows() }

    /// One flow with its steps and any proposed revision, as a person should see it before approving it.
    fn show_flow(session, name: String, revision: Option<u32>) -> Shown {
        revision.map_or_else(|| session.show_flow(&name), |it| session.show_flow_revision(&name, it))
    }

    /// Let a flow run: one that is pending or quarantined, or the revision that is proposed for it.
    fn approve_flow(
        session,
        name: String,
        /// From `show_flow`. With it, a flow that has changed since is not approved.
        fingerprint: Option<String>,
    ) -> () {
        fingerprint.map_or_else(|| session.approve_flow(&name), |it| session.approve_flow_as_shown(&name, &it))
    }

    /// Let a flow run with no browser, by its request plan, once that is proven.
    fn approve_plan(
        session,
        name: String,
        /// From the `plan` of `show_flow`. With it, a plan that has changed since is not approved.
        fingerprint: Option<String>,
    ) -> () {
        session.with(|workspace| {
            let catalogue = workspace.catalogue;
            workspace.store()?.atomically(|store| crate::plans::approve(store, &name, fingerprint.as_deref(), catalogue))
        })
    }

    /// Turn down a flow's proposed revision, or else the flow.
    fn reject_flow(session, name: String) -> () { session.reject_flow(&name) }

    /// Delete a flow with all its revisions, and forget any rejection of it.
    fn remove_flow(session, name: String) -> () { session.remove_flow(&name) }

    /// A flow, with those that it calls, as text that is the same each time.
    fn export_flow(
        session,
        name: String,
        /// Default: `json`.
        format: Option<Format>,
    ) -> String {
        match format.unwrap_or_default() {
            Format::Json => session.export_flow(&name),
            Format::Playwright => session.with(|workspace| flows::playwright(&bundle(workspace, &name)?)),
        }
    }

    /// The source of a module that has a typed function for each flow.
    fn flow_stubs(session, language: Language) -> String {
        session.with(|workspace| Ok(flows::stubs(&workspace.store()?.flows()?, language)))
    }

    /// A flow's file and its fingerprint, as a person should see it before approving it.
    fn show_flow_file(session, #[schemars(extend("format" = "path"))] file: String) -> ShownFile {
        let catalogue = session.with(|workspace| workspace.catalogue);
        flows::file::read(Path::new(&file), catalogue).map(|bundle| ShownFile::new(bundle, catalogue))
    }

    /// Run a flow from its file, which needs nothing of the store.
    fn run_flow_file(
        session,
        #[schemars(extend("format" = "path"))] file: String,
        /// The file's fingerprint as a person approved it. A file that has any other is not run.
        approved: String,
        args: Option<GivenArgs>,
        origin: Option<String>,
        /// A second call with the same key repeats nothing.
        idempotency_key: Option<String>,
        /// Stop the first commit, and show it.
        dry_run: Option<bool>,
        /// Write repairs to the file, and to those beside it that use the same element.
        write_back: Option<bool>,
    ) -> Report {
        let request = Request { args: args.unwrap_or_default(), origin, key: idempotency_key, engine: None };
        let (is_dry, writes_back) = (dry_run == Some(true), write_back == Some(true));
        let run = |workspace: &mut _| flows::file::run(workspace, Path::new(&file), &approved, request, is_dry, writes_back);
        session.with(run).and_then(|report| session.raised(to_json(report)))
    }

    /// Store what `export_flow` gave, as text or parsed. It is pending, whatever it says of itself.
    fn import_flow(session, flow: Value) -> Imported {
        let parsed = flow.as_str().map(crate::store::files::parse_json).transpose()?;
        session.import_flow(&parsed.unwrap_or(flow))
    }

    /// How replays have gone.
    fn stats(session) -> Stats { session.stats() }

    /// Run a flow for each row of a CSV, JSON Lines or `.xlsx` file. Run again, it repeats no write.
    fn run_rows(
        session,
        flow: String,
        #[schemars(extend("format" = "path"))] file: String,
        /// How many rows run at once. Default: 1.
        jobs: Option<usize>,
        /// Arguments that every row gets.
        args: Option<BTreeMap<String, String>>,
        origin: Option<String>,
        /// Under a new key, rows that were done before are done again.
        idempotency_key: Option<String>,
        /// The lines of rows to run even if they have written, or may have.
        redo: Option<Vec<usize>>,
        /// Stop each row's first commit, and show it.
        dry_run: Option<bool>,
        /// With it, `flow` is the path of a flow's file, and this is that file's fingerprint.
        approved: Option<String>,
        /// Default: `http` if the flow's request plan is approved.
        engine: Option<Engine>,
        /// With no browser: the most requests a second, or 0 for no limit. Default: 20.
        rate: Option<u32>,
    ) -> Summary {
        let (jobs, args, redo) = (jobs.unwrap_or(1), args.unwrap_or_default(), redo.unwrap_or_default());
        let (dry_run, rows) = (dry_run == Some(true), Rows::new(flow, file));
        let rate = rate.unwrap_or(rows.rate);
        let rows = Rows { jobs, args, origin, idempotency_key, redo, dry_run, approved, engine, rate, ..rows };
        session.run_rows(&rows, |_| ControlFlow::Continue(()))
    }

    /// As `run_rows`, for a list of objects. A row's `line` is its place in the list, from 1.
    fn run_row_list(
        session,
        flow: String,
        rows: Vec<Map<String, Value>>,
        jobs: Option<usize>,
        args: Option<BTreeMap<String, String>>,
        origin: Option<String>,
        idempotency_key: Option<String>,
        redo: Option<Vec<usize>>,
        dry_run: Option<bool>,
        approved: Option<String>,
        engine: Option<Engine>,
        rate: Option<u32>,
    ) -> Summary {
        let (jobs, args, redo) = (jobs.unwrap_or(1), args.unwrap_or_default(), redo.unwrap_or_default());
        let (dry_run, rows) = (dry_run == Some(true), Rows::of_list(flow, rows));
        let rate = rate.unwrap_or(rows.rate);
        let rows = Rows { jobs, args, origin, idempotency_key, redo, dry_run, approved, engine, rate, ..rows };
        session.run_rows(&rows, |_| ControlFlow::Continue(()))
    }

    /// What `run_rows` gave, as one HTML page.
    fn rows_page(session, summary: Value) -> String {
        session.with(|workspace| flows::rows::page(workspace.store()?, &summary))
    }

    /// Block the requests that match a pattern, or answer them in the site's place. The latest route that matches holds.
    [interrupting] fn route(
        session,
        /// A glob of the address, perhaps after a method: `**/*.png`, `POST /api/track`.
        pattern: String,
        /// Without it, they are blocked.
        mock: Option<Mock>,
    ) -> () {
        session.tabs.settings.routes.add(&pattern, mock).map(|()| session.tabs.apply_routes())
    }

    /// Remove the routes that have this pattern, or with no pattern all of them.
    [interrupting] fn unroute(session, pattern: Option<String>) -> () {
        session.tabs.settings.routes.remove(pattern.as_deref());
        session.tabs.apply_routes();
        Ok(())
    }

    /// The gate that the task has stopped at, if it has.
    fn gate(session) -> Option<Gate> { Ok(session.gate()) }

    /// Answer that gate. It gives a result to show the model.
    fn answer_gate(session, answer: GateAnswer) -> Value { session.answer_gate(answer) }

    /// Store a macro. Unlike the `save_macro` tool, it may replace one that was approved.
    fn add_macro(session, #[schemars(with = "Macro")] definition: Value, replace: Option<bool>) -> Saved {
        session.add_macro(&definition, replace.unwrap_or(false))
    }

    /// Let a macro that writes be run, if it still has the fingerprint that `show_macro` gave.
    fn approve_macro(session, name: String, fingerprint: String) -> () {
        session.approve_macro(&name, &fingerprint)
    }

    /// Forget a stored macro.
    fn remove_macro(session, name: String) -> () { session.remove_macro(&name) }

    /// Make a registry in a folder or a git repository, or join the one that is there.
    fn init_registry(session, #[schemars(extend("format" = "path"))] location: String) -> Joined {
        session.init_registry(&location)
    }

    /// Sign these flows and share them, without their examples.
    fn push_flows(
        session,
        names: Vec<String>,
        /// Default: the one that was joined last.
        registry: Option<String>,
        /// Texts that only look private.
        allow: Option<Vec<String>>,
        /// Replace an entry that has changed since it was last pulled or pushed from here.
        force: Option<bool>,
    ) -> Pushed {
        let (allow, force) = (allow.unwrap_or_default(), force.unwrap_or(false));
        session.push_flows(&names, &PushOptions { registry, allow, force })
    }

    /// Import these entries, or with no names all that are new, as pending flows.
    fn pull_flows(session, names: Option<Vec<String>>, registry: Option<String>) -> Pulled {
        session.pull_flows(registry.as_deref(), &names.unwrap_or_default())
    }

    /// This home's public key, and the trusted ones by name.
    fn registry_keys(session) -> Keys { session.registry_keys() }

    /// Accept entries that this public key has signed, in any registry.
    fn trust_key(session, key: String, name: String) -> () { session.trust_key(&key, &name) }

    /// Accept no more of a key's entries. Flows that were pulled stay.
    fn untrust_key(session, name_or_key: String) -> () { session.untrust_key(&name_or_key) }

    /// Fetch Chrome for Testing into the home folder, where sessions then find it.
    fn install_browser(
        session,
        /// The whole browser, which can show a window, and not the headless shell.
        full: Option<bool>,
        /// Default: the latest stable one.
        version: Option<String>,
        /// A URL with the same files as Google's hosts.
        mirror: Option<String>,
    ) -> InstalledBrowser {
        session.install_browser(&Install { full: full.unwrap_or(false), version, mirror }, |_, _| {})
    }

    /// Run a script and store the run as a finished task, which `compile_flows` turns into a flow.
    fn record_script(session, intent: String, #[schemars(with = "Script")] script: Value) -> Report {
        session.record_script(&intent, serde_json::json!({"script": script}))
    }

    /// Have a person show a task, and compile it into a flow. It ends at their Done button, or at `proceed`.
    fn record_person(
        session,
        /// What the task is, in a few general words.
        intent: String,
        /// Where it begins. Default: the page that is open.
        url: Option<String>,
        /// The flow's name. Default: from the intent.
        name: Option<String>,
        /// By name: values that the person will use, to become arguments. Default: whatever they type.
        args: Option<BTreeMap<String, String>>,
    ) -> Demonstrated {
        session.record_person(&Demonstration { intent, url, name, args: args.unwrap_or_default() })
    }

    /// Compile what `record_person` last recorded again, with other names for its arguments.
    fn name_arguments(
        session,
        /// By name: values that the person used.
        args: BTreeMap<String, String>,
        /// Another name for the flow.
        name: Option<String>,
    ) -> Demonstrated {
        session.with(|workspace| task::name_arguments(workspace, name.as_deref(), &args))
    }

    /// A script in words, as Markdown.
    [interrupting] fn recipe(_, #[schemars(with = "Script")] script: Value) -> String { Session::recipe(&script) }

    /// The latest runs on this store, newest first.
    fn list_runs(
        session,
        /// Only those of this flow, script or macro.
        name: Option<String>,
        outcome: Option<RunState>,
        /// Only those since a date or a time in UTC, or in the last so long: `2026-01-31`, `2h`.
        since: Option<String>,
        /// Default: 100.
        limit: Option<u32>,
    ) -> RunList {
        session.with(|workspace| steps::list_runs(workspace.store()?, RunFilter { name, outcome, since, limit }))
    }

    /// A run's report. For one whose process died, it is made from the journal.
    fn show_run(session, run_id: String) -> ShownRun { session.show_run(&run_id) }

    /// A run as one HTML page, with its trace if that was kept.
    fn run_page(session, run_id: String) -> String { session.run_page(&run_id) }

    /// Let the next `resume` of this run send steps again, and free its idempotency key if it wrote nothing.
    fn allow_redo(session, run_id: String) -> () {
        session.allow_redo(&run_id);
        Ok(())
    }

    /// The `wait_for_human` step that is on, if one is. It answers while that step runs.
    [interrupting] fn human_wait(
        session,
        /// How long to wait for one to begin. Default: not at all.
        timeout_ms: Option<u64>,
    ) -> Option<Waiting> {
        let wait = session.human_wait(Duration::from_millis(timeout_ms.unwrap_or(0)));
        Ok(wait.map(|wait| Waiting { reason: wait.reason().map(str::to_owned) }))
    }

    /// End the `wait_for_human` step that is on. If none is, it gives false and is not remembered.
    [interrupting] fn proceed(session) -> bool { Ok(session.proceed()) }

    /// Serve a page on loopback that shows this session's browser and passes input back, and give its URL. Show
    /// that to a person and not to a model.
    [interrupting] fn live_view(session) -> String { session.live_view() }

    /// Stop serving the live view. Its URL never works again.
    [interrupting] fn close_live_view(session) -> () {
        session.close_live_view();
        Ok(())
    }

    /// Every site that has a record or a quirk. The `show_site` tool gives the rest.
    fn list_sites(session) -> SiteList { session.list_sites() }

    /// The tools to offer a model, as that API's `tools` parameter.
    [interrupting] fn tool_definitions(
        session,
        /// Without it, each has `name`, `description`, `parameters`, `readOnly` and `destructive`.
        format: Option<ToolFormat>,
        toolset: Option<Toolset>,
    ) -> Vec<Value> {
        let all = session.definitions(toolset.unwrap_or_default())?.into_iter();
        Ok(Vec::from_iter(all.map(|it| format.map_or_else(|| to_json(&it), |format| format.define(it.clone())))))
    }

    /// A few lines for a system prompt: the order of moves, and the names of the secrets.
    fn instructions(session, toolset: Option<Toolset>) -> String {
        Ok(session.instructions(toolset.unwrap_or_default()))
    }

    /// Make the calls of a model's response or message, and give the messages to add to the conversation.
    fn dispatch(session, format: ToolFormat, turn: Value, toolset: Option<Toolset>) -> Vec<Value> {
        session.dispatch(toolset.unwrap_or_default(), format, &turn)
    }

    /// Make one call that a model chose, from an object or its JSON text. What goes wrong is told in the reply.
    fn reply(session, tool: String, params: Value, toolset: Option<Toolset>) -> Reply {
        session.reply(toolset.unwrap_or_default(), &tool, params)
    }

    /// Try the store and the browser.
    fn doctor(session) -> Diagnosis { Ok(session.doctor()) }
}
