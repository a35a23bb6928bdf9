//! Answers the client: lists the tools, makes calls, and puts gates to the person.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ElicitRequest, ElicitResult,
    Implementation, InputRequest, InputRequiredResult, ListToolsResult, PaginatedRequestParams,
    ProtocolVersion, ServerCapabilities, ServerConfig, SubscriptionFilter, Tool, ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use wellworn::api::Gate;
use wellworn::{Code, Definition, GateAnswer, Reply, Session, Toolset};

use super::calls::Calls;
use super::gate;
use super::progress::Progress;
use super::watch::Watch;

type Context = RequestContext<RoleServer>;
type Result<T> = std::result::Result<T, ErrorData>;

/// The key of the one question in a result that asks for input.
const QUESTION: &str = "gate";
/// After so many answers that could not be used, the task is handed back.
const MOST_FAULTS: usize = 3;

pub struct Server {
    calls: Calls,
    set: Toolset,
    instructions: String,
    closed: CancellationToken,
    /// Held for the whole of a call, so that nothing moves while the person thinks.
    turn: tokio::sync::Mutex<Questions>,
    /// How far each cancelled call got. The client drops their results, so the next result says it.
    unheard: Arc<Mutex<Vec<String>>>,
    /// For a set whose tools can change.
    watch: Option<Watch>,
    /// It speaks only the versions that have sessions.
    needs_handshake: bool,
}

impl Drop for Server {
    fn drop(&mut self) {
        self.closed.cancel();
    }
}

/// The calls that have ended in a question, by the `requestState` that their answer will bring.
#[derive(Default)]
struct Questions {
    asked: u64,
    open: BTreeMap<String, Standing>,
}

impl Questions {
    /// Whether one is about this gate. The rest lapse, so that a late answer cannot serve a later task.
    fn are_about(&mut self, gate: Option<&Gate>) -> bool {
        for standing in self.open.values_mut() {
            standing.gate.take_if(|asked| Some(&*asked) != gate);
        }
        self.open.values().any(|standing| standing.gate.is_some())
    }
}

/// A call that has been made, and the gate that it stands at.
struct Standing {
    reply: Reply,
    gate: Option<Gate>,
    /// Why each of the person's answers could not be used.
    faults: Vec<String>,
    /// How far its progress had come when it asked, since the answer may bring the same token.
    progress: u32,
}

impl Server {
    pub fn new(calls: Calls, set: Toolset, closed: CancellationToken) -> Self {
        let instructions = calls.session.instructions(set);
        let watch = (set == Toolset::Flows).then(|| Watch::new(calls.session.clone(), closed.clone()));
        let (turn, unheard, needs_handshake) = Default::default();
        Self { calls, set, instructions, closed, turn, unheard, watch, needs_handshake }
    }

    pub fn with_handshake_only(mut self) -> Self {
        self.needs_handshake = true;
        self
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        progress: &Progress<'_>,
    ) -> Result<CallToolResponse> {
        let (mut questions, context) = (self.turn.lock().await, progress.context);
        let mut standing = match request.request_state {
            // The call was made before its question, and is not made again.
            Some(state) => {
                let unknown = || ErrorData::invalid_params("no question has this requestState.", None);
                let standing = questions.open.remove(&state).ok_or_else(unknown)?;
                progress.count.fetch_max(standing.progress, Ordering::Relaxed);
                let response = request.input_responses.and_then(|mut all| all.remove(QUESTION));
                self.answer(standing, response.and_then(|it| serde_json::from_value(it).ok()), progress)
                    .await?
            }
            None => {
                let (set, arguments) = (self.set, request.arguments.unwrap_or_default().into());
                let call = move |session: &Session| session.reply(set, &request.name, arguments);
                let (reply, gate) = self.perform(progress, call).await?;
                let is_asked = questions.are_about(gate.as_ref());
                Standing { reply, gate: gate.filter(|_| !is_asked), faults: Vec::new(), progress: 0 }
            }
        };
        let elicitation = context.client_capabilities().and_then(|it| it.elicitation);
        let can_ask = elicitation.is_some_and(|it| it.supports_form());
        while let Some(gate) = standing.gate.as_ref().filter(|_| can_ask) {
            let question = gate::question(gate, standing.faults.last().map(String::as_str))?;
            // Since 2026-07-28 a server sends no requests: the client calls again with the answer.
            if context.protocol_version().is_some_and(|version| !version.has_initialize()) {
                questions.asked += 1;
                let state = questions.asked.to_string();
                standing.progress = progress.count.load(Ordering::Relaxed);
                questions.open.insert(state.clone(), standing);
                let asked = [(QUESTION.to_owned(), InputRequest::Elicitation(ElicitRequest::new(question)))];
                return Ok(InputRequiredResult::new(Some(asked.into()), Some(state)).into());
            }
            let response = context.peer.create_elicitation(question).await.ok();
            standing = self.answer(standing, response, progress).await?;
        }
        Ok(self.result(standing.reply).into())
    }

    async fn answer(
        &self,
        mut standing: Standing,
        response: Option<ElicitResult>,
        progress: &Progress<'_>,
    ) -> Result<Standing> {
        if standing.gate.is_none() {
            return Ok(standing);
        }
        let answer = gate::answer(response.filter(|_| standing.faults.len() < MOST_FAULTS));
        let preface = match &answer {
            GateAnswer::Take { tool, .. } => format!("The person made a move, {tool}, and the task goes on:"),
            _ => "The person's answer:".to_owned(),
        };
        let give = move |session: &Session| session.answer_gate(answer).map(|told| Reply::from(&told));
        let (told, gate) = self.perform(progress, give).await?;
        if told.code == Some(Code::BadInput) && gate == standing.gate {
            standing.faults.push(told.text);
            return Ok(standing);
        }
        standing.reply.text += &format!("\n{preface} {}", told.text);
        standing.reply.images.extend(told.images);
        Ok(Standing { reply: standing.reply, gate, faults: Vec::new(), progress: 0 })
    }

    /// Does `work`, and tells the client of each step if it has asked for that.
    async fn perform(
        &self,
        progress: &Progress<'_>,
        work: impl FnOnce(&Session) -> wellworn::Result<Reply> + Send + 'static,
    ) -> Result<(Reply, Option<Gate>)> {
        let (report, mut reports) = mpsc::unbounded_channel();
        let unheard = self.unheard.clone();
        let done = self.calls.run(move |session, cancel| {
            session.on_step(move |step| _ = report.send(step_line(step)));
            let reply = work(session).unwrap_or_else(Reply::from);
            unheard.lock().extend(cancel.is_cancelled().then(|| reply.text.clone()));
            (reply, gate::awaiting(session))
        });
        tokio::pin!(done);
        loop {
            tokio::select! {
                biased;
                Some(line) = reports.recv() => progress.tell(line).await,
                done = &mut done => return done,
            }
        }
    }

    fn result(&self, reply: Reply) -> CallToolResult {
        let unheard = std::mem::take(&mut *self.unheard.lock());
        let earlier =
            unheard.iter().map(|text| format!("An earlier call was cancelled, and ended so:\n{text}"));
        let texts = earlier.chain([reply.text]).map(ContentBlock::text);
        let images = reply.images.into_iter().map(|image| ContentBlock::image(image.data, image.mime_type));
        let content = texts.chain(images).collect();
        if reply.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let tools = ServerCapabilities::builder().enable_tools();
        ServerConfig::new(
            if self.set == Toolset::Flows { tools.enable_tool_list_changed() } else { tools }.build(),
        )
        .with_server_info(Implementation::new("wellworn", env!("CARGO_PKG_VERSION")))
        .with_instructions(&self.instructions)
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        let known = ProtocolVersion::KNOWN_VERSIONS.iter();
        known.filter(|version| version.has_initialize() || !self.needs_handshake).cloned().collect()
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Context) -> Result<ListToolsResult> {
        let all = self
            .calls
            .session
            .definitions(self.set)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(all.into_iter().map(tool).collect()))
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        if let Some(mut watch) = self.watch.clone() {
            tokio::spawn(async move {
                while watch.changed().await && context.peer.notify_tool_list_changed().await.is_ok() {}
            });
        }
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        self.watch.as_ref().map(|_| requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<()> {
        let Some(mut watch) = self.watch.clone() else { return Ok(()) };
        let tell = async {
            while watch.changed().await && context.sink().notify_tool_list_changed().await.is_ok() {}
        };
        context.request_context().ct.run_until_cancelled(tell).await;
        Ok(())
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse> {
        let progress = Progress { context: &context, count: 0.into() };
        let stopped = context.ct.run_until_cancelled(self.closed.run_until_cancelled(progress.keep_alive()));
        tokio::select! {
            biased;
            _ = stopped => {
                let text = "CANCELLED: the client stopped the call. Check the page before doing it again.";
                Ok(CallToolResult::error(vec![ContentBlock::text(text)]).into())
            }
            response = self.call(request, &progress) => response,
        }
    }
}

fn tool(Definition { name, description, parameters, read_only, destructive, .. }: Definition) -> Tool {
    let hints = ToolAnnotations::new().read_only(read_only).destructive(destructive);
    Tool::new(name, description, parameters.as_object().cloned().unwrap_or_default()).with_annotations(hints)
}

fn step_line(step: &wellworn::Progress) -> String {
    let outcome = step.code.map_or_else(|| "ok".to_owned(), |code| code.to_string());
    format!("{}: {outcome}", step.label.as_ref().unwrap_or(&step.tool))
}
