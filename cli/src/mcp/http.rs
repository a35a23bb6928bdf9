//! Streamable HTTP on loopback, for any number of clients that have the token.
//!
//! Since 2026-07-28 the protocol has no sessions, and nothing else tells two clients apart. So `/mcp` offers only the
//! versions with a handshake, and a client of the newer ones names its session in the path, as `/mcp/NAME`.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue, ORIGIN, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::{Method, Request, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use rmcp::ErrorData;
use rmcp::model::ServerJsonRpcMessage;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use wellworn::{Config, Session, Toolset};

use super::calls::{Calls, Threads};
use super::reading::{Read, read};
use super::server::Server;

type Response = hyper::Response<BoxBody<Bytes, Infallible>>;
type Service = StreamableHttpService<Arc<Server>, LocalSessionManager>;

const TOKEN: &str = "WELLWORN_MCP_TOKEN";
const SHORTEST_TOKEN: usize = 16;
/// In bytes. It is over the limit of a call, so that a call past that one is told so under its own id.
const LARGEST_BODY: usize = 64 << 20;
const MOST_NAMES: usize = 64;
/// How long a session outlasts a client that has gone without a word.
const IDLE: Duration = Duration::from_secs(3600);

struct Router {
    token: String,
    address: SocketAddr,
    start: Arc<dyn Fn() -> io::Result<Server> + Send + Sync>,
    /// By the name in the path, which for `/mcp` is empty.
    services: Mutex<HashMap<String, Service>>,
}

pub async fn listen(
    address: SocketAddr,
    mut config: Config,
    set: Toolset,
    threads: Threads,
) -> io::Result<()> {
    let given = std::env::var(TOKEN).ok().filter(|token| !token.is_empty());
    if given
        .as_ref()
        .is_some_and(|it| it.len() < SHORTEST_TOKEN || !it.bytes().all(|byte| byte.is_ascii_graphic()))
    {
        return Err(io::Error::other(format!(
            "{TOKEN} must be {SHORTEST_TOKEN} or more ASCII characters, with no spaces."
        )));
    }
    let listener = TcpListener::bind(address).await;
    let listener = listener.map_err(|error| {
        io::Error::other(format!("cannot listen on {address}: {error}. Choose another port."))
    })?;
    let (address, token) =
        (listener.local_addr()?, given.clone().unwrap_or_else(|| uuid::Uuid::new_v4().simple().to_string()));
    crate::print(&format!("http://{address}/mcp"));
    crate::print(&format!(
        "Authorization: Bearer {}",
        if given.is_some() { format!("${TOKEN}") } else { token.clone() }
    ));
    // A named session is never closed, so it must at least let go of its tabs.
    config.browser.idle_timeout = Some(IDLE);
    let start = Arc::new(move || {
        let session = Session::new(config.clone()).map_err(io::Error::other)?;
        Ok(Server::new(Calls::start(session, &threads)?, set, CancellationToken::new()))
    });
    let router = Arc::new(Router { token, address, start, services: Mutex::default() });
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // It has run out of descriptors, or that client has left.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let (router, _) = (router.clone(), stream.set_nodelay(true));
        let answer = hyper::service::service_fn(move |request| {
            let router = router.clone();
            async move {
                Ok::<_, Infallible>(
                    router.answer(request).await.unwrap_or_else(|(status, why)| refusal(status, why)),
                )
            }
        });
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), answer));
    }
}

type Refusal = (StatusCode, String);

impl Router {
    async fn answer(&self, request: Request<Incoming>) -> Result<Response, Refusal> {
        self.admit(&request)?;
        let (service, (head, body)) = (self.service_at(request.uri().path())?, request.into_parts());
        let too_large = |_| {
            (StatusCode::PAYLOAD_TOO_LARGE, "the JSON is cut short, or over the limit of 16 MB.".to_owned())
        };
        let body = Limited::new(body, LARGEST_BODY).collect().await.map_err(too_large)?.to_bytes();
        Ok(match (head.method == Method::POST).then(|| read(&body)) {
            // Clients match an answer to its request only if it comes as a success.
            Some(Read::Refused(
                answer @ ServerJsonRpcMessage::Error(rmcp::model::JsonRpcError { id: Some(_), .. }),
            )) => json(StatusCode::OK, &answer),
            Some(Read::Refused(answer)) => json(StatusCode::BAD_REQUEST, &answer),
            // The Python client takes the library's 202 for a failure.
            None if head.method == Method::DELETE => {
                let mut answer = service.handle(Request::from_parts(head, Full::new(body))).await;
                *answer.status_mut() =
                    Some(answer.status()).filter(|it| !it.is_success()).unwrap_or(StatusCode::OK);
                answer
            }
            _ => service.handle(Request::from_parts(head, Full::new(body))).await,
        })
    }

    /// Any page that the user has open can send a request here. The library checks `Host`.
    fn admit(&self, request: &Request<Incoming>) -> Result<(), Refusal> {
        let is_local = |origin: &HeaderValue| {
            let origin = Uri::try_from(origin.as_bytes()).ok();
            origin.is_some_and(|it| matches!(it.host(), Some("localhost" | "127.0.0.1" | "[::1]")))
        };
        if !request.headers().get_all(ORIGIN).iter().all(is_local) {
            return Err((
                StatusCode::FORBIDDEN,
                "a page of another origin may not use this server.".to_owned(),
            ));
        }
        let given = request.headers().get(AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
        let is_right = |(scheme, token): (&str, &str)| {
            scheme.eq_ignore_ascii_case("bearer")
                && token.trim().as_bytes().ct_eq(self.token.as_bytes()).into()
        };
        let advice = || {
            format!(
                "send \"Authorization: Bearer\" with the token that the server printed, or that is in {TOKEN}."
            )
        };
        if given.is_some_and(is_right) { Ok(()) } else { Err((StatusCode::UNAUTHORIZED, advice())) }
    }

    fn service_at(&self, path: &str) -> Result<Service, Refusal> {
        let name = path.strip_prefix("/mcp").filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let name =
            name.ok_or((StatusCode::NOT_FOUND, "the server is at /mcp.".to_owned()))?.trim_matches('/');
        let mut services = self.services.lock();
        if let Some(service) = services.get(name) {
            return Ok(service.clone());
        }
        if !name.is_empty() && services.len() > MOST_NAMES {
            let message =
                format!("there are {MOST_NAMES} named sessions already. Use one of their names, or /mcp.");
            return Err((StatusCode::TOO_MANY_REQUESTS, message));
        }
        let named = (!name.is_empty()).then(|| (self.start)().map(Arc::new)).transpose();
        let (named, start) = (
            named.map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?,
            self.start.clone(),
        );
        let server =
            move || named.clone().map_or_else(|| start().map(|it| Arc::new(it.with_handshake_only())), Ok);
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(IDLE);
        let hosts = ["localhost".to_owned(), "127.0.0.1".to_owned(), self.address.ip().to_string()];
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(hosts)
            .with_max_request_body_bytes(LARGEST_BODY);
        Ok(services
            .entry(name.to_owned())
            .or_insert(Service::new(server, Arc::new(sessions), config))
            .clone())
    }
}

fn refusal(status: StatusCode, why: String) -> Response {
    let mut response =
        json(status, &ServerJsonRpcMessage::error(ErrorData::invalid_request(why, None), None));
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

fn json(status: StatusCode, message: &ServerJsonRpcMessage) -> Response {
    let mut response = Response::new(Full::from(serde_json::to_vec(message).unwrap_or_default()).boxed());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}
